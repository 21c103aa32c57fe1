AWSTemplateFormatVersion: "2010-09-09"
Description: auto-csr's poller and agent, their schedules and the alarms.

Parameters:
  Stage: {Type: String, Default: prod}
  SecretPrefix: {Type: String, Default: ""}
  EndpointName: {Type: String, Default: email-categorizer-endpoint}
  MailBucket: {Type: String}
  TableName: {Type: String}
  QueueUrl: {Type: String}
  QueueName: {Type: String}
  DeadLettersName: {Type: String}
  CodeBucket: {Type: String}
  PollerKey: {Type: String}
  AgentKey: {Type: String}
  ConsoleUrl: {Type: String, Default: ""}
  PollInterval: {Type: Number, Default: 1, MinValue: 1, MaxValue: 10, Description: Minutes between polls.}
  AlarmEmail: {Type: String, Default: "", AllowedPattern: '^$|[^@\s]+@[^@\s]+'}
  OpenAiModel: {Type: String, Default: ""}
  OpenAiBaseUrl: {Type: String, Default: ""}
  LogLevel: {Type: String, Default: INFO, AllowedValues: [DEBUG, INFO, WARNING, ERROR]}
  LogRetentionDays: {Type: Number, Default: 30}

Conditions:
  EveryMinute: !Equals [!Ref PollInterval, "1"]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasOpenAiModel: !Not [!Equals [!Ref OpenAiModel, ""]]
  HasOpenAiBaseUrl: !Not [!Equals [!Ref OpenAiBaseUrl, ""]]

Resources:
  PollerLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /aws/lambda/auto-csr-${Stage}-poller
      RetentionInDays: !Ref LogRetentionDays

  PollerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: poller
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt PollerLogs.Arn
              # Without this, S3 answers 403 for a missing key, not 404.
              - Effect: Allow
                Action: s3:ListBucket
                Resource: !Sub arn:${AWS::Partition}:s3:::${MailBucket}
              - Effect: Allow
                Action: s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/emails/*
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/erased/*
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/poller/cursor.json
              - Effect: Allow
                Action: s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/emails/*
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/mime/*
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/poller/cursor.json
              # A secret has its suffix only once it exists. Until then, reading it must say "not found", not "denied".
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource:
                  - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${SecretPrefix}GmailOAuthToken
                  - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${SecretPrefix}GmailOAuthToken-??????

  Poller:
    Type: AWS::Lambda::Function
    Properties:
      FunctionName: !Sub auto-csr-${Stage}-poller
      Runtime: python3.13
      Handler: email_poller.handler.handler
      Code: {S3Bucket: !Ref CodeBucket, S3Key: !Ref PollerKey}
      Role: !GetAtt PollerRole.Arn
      MemorySize: 512
      Timeout: 120
      Environment:
        Variables:
          STAGE: !Ref Stage
          SECRET_PREFIX: !Ref SecretPrefix
          INBOUND_EMAIL_BUCKET: !Ref MailBucket
          LOG_LEVEL: !Ref LogLevel

  # The next scheduled run is the retry, for the poller and for the sweep.
  PollerRetries:
    Type: AWS::Lambda::EventInvokeConfig
    Properties: {FunctionName: !Ref Poller, Qualifier: $LATEST, MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}

  PollSchedule:
    Type: AWS::Events::Rule
    Properties:
      Name: !Sub auto-csr-${Stage}-poll
      ScheduleExpression: !If [EveryMinute, rate(1 minute), !Sub "rate(${PollInterval} minutes)"]
      Targets:
        - {Id: poller, Arn: !GetAtt Poller.Arn, Input: "{}"}

  PollPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Poller
      Action: lambda:InvokeFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt PollSchedule.Arn

  AgentLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /aws/lambda/auto-csr-${Stage}-agent
      RetentionInDays: !Ref LogRetentionDays

  AgentRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: agent
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt AgentLogs.Arn
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: !Sub arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:${QueueName}
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:DeleteItem]
                Resource: !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TableName}
              - Effect: Allow
                Action: dynamodb:Query
                Resource:
                  - !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TableName}/index/by_state
                  - !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TableName}/index/by_owner
                  - !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TableName}/index/by_time
                  - !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TableName}/index/by_due
              - Effect: Allow
                Action: s3:ListBucket
                Resource: !Sub arn:${AWS::Partition}:s3:::${MailBucket}
              - Effect: Allow
                Action: s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/config/bundle.json
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/emails/*
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/outbox/*
              - Effect: Allow
                Action: s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/erased/*
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/outbox/*
              # The sweep erases cases that are past retention_days.
              - Effect: Allow
                Action: s3:DeleteObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/corrections/*
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/downloads/*
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/emails/*
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/mime/*
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/outbox/*
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource:
                  - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${SecretPrefix}GmailOAuthToken
                  - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${SecretPrefix}GmailOAuthToken-??????
                  - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${SecretPrefix}openai/api_key
                  - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${SecretPrefix}openai/api_key-??????
                  - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${SecretPrefix}shopify/credentials
                  - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${SecretPrefix}shopify/credentials-??????
                  - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${SecretPrefix}notices/webhook
                  - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${SecretPrefix}notices/webhook-??????
              - Effect: Allow
                Action: sagemaker:InvokeEndpoint
                Resource: !Sub arn:${AWS::Partition}:sagemaker:${AWS::Region}:${AWS::AccountId}:endpoint/${EndpointName}
              - Effect: Allow
                Action: sns:Publish
                Resource: !Ref Topic

  Agent:
    Type: AWS::Lambda::Function
    Properties:
      FunctionName: !Sub auto-csr-${Stage}-agent
      Runtime: python3.13
      Handler: csr_agent.handler.handler
      Code: {S3Bucket: !Ref CodeBucket, S3Key: !Ref AgentKey}
      Role: !GetAtt AgentRole.Arn
      MemorySize: 512
      Timeout: 300  # Shorter than the lease on a case.
      Environment:
        Variables:
          STAGE: !Ref Stage
          SECRET_PREFIX: !Ref SecretPrefix
          INBOUND_EMAIL_BUCKET: !Ref MailBucket
          TABLE_NAME: !Ref TableName
          QUEUE_URL: !Ref QueueUrl
          ENDPOINT_NAME: !Ref EndpointName
          TOPIC_ARN: !Ref Topic
          CONSOLE_URL: !Ref ConsoleUrl
          LOG_LEVEL: !Ref LogLevel
          OPENAI_MODEL: !If [HasOpenAiModel, !Ref OpenAiModel, !Ref AWS::NoValue]
          OPENAI_BASE_URL: !If [HasOpenAiBaseUrl, !Ref OpenAiBaseUrl, !Ref AWS::NoValue]

  AgentRetries:
    Type: AWS::Lambda::EventInvokeConfig
    Properties: {FunctionName: !Ref Agent, Qualifier: $LATEST, MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 120}

  AgentQueue:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref Agent
      EventSourceArn: !Sub arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:${QueueName}
      BatchSize: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      # More would only meet Gmail's quota. Not reserved concurrency, which an account with a low quota refuses.
      ScalingConfig: {MaximumConcurrency: 3}

  SweepSchedule:
    Type: AWS::Events::Rule
    Properties:
      Name: !Sub auto-csr-${Stage}-sweep
      ScheduleExpression: rate(2 minutes)
      Targets:
        - {Id: agent, Arn: !GetAtt Agent.Arn, Input: '{"sweep": true}'}

  SweepPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Agent
      Action: lambda:InvokeFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt SweepSchedule.Arn

  # Carries the alarms and the notices of waiting cases.
  Topic:
    Type: AWS::SNS::Topic
    Properties:
      TopicName: !Sub auto-csr-${Stage}

  EmailSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref Topic, Protocol: email, Endpoint: !Ref AlarmEmail}

  NoPollAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub auto-csr-${Stage}-no-poll
      AlarmDescription: !Sub Gmail has not been polled for 15 minutes, or is not connected yet. Run `auto-csr doctor --stage ${Stage}`.
      Namespace: auto-csr
      MetricName: PollSucceeded
      Dimensions: [{Name: stage, Value: !Ref Stage}]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching
      AlarmActions: [!Ref Topic]
      OKActions: [!Ref Topic]

  TokenRevokedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub auto-csr-${Stage}-token-revoked
      AlarmDescription: !Sub Google has revoked access to the mailbox. Run `auto-csr gmail connect --stage ${Stage}`.
      Namespace: auto-csr
      MetricName: TokenRevoked
      Dimensions: [{Name: stage, Value: !Ref Stage}]
      Statistic: Maximum
      Period: 900
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Topic]

  OverdueAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub auto-csr-${Stage}-overdue
      AlarmDescription: !Sub A case has waited for a person past its deadline. Run `auto-csr cases list --waiting --stage ${Stage}`.
      Namespace: auto-csr
      MetricName: OverdueCases
      Dimensions: [{Name: stage, Value: !Ref Stage}]
      Statistic: Maximum
      Period: 900
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Topic]

  OldQueueAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub auto-csr-${Stage}-old-queue
      AlarmDescription: !Sub Mail has waited 15 minutes for the agent. Run `auto-csr doctor --stage ${Stage}`.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !Ref QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 900
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Topic]

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub auto-csr-${Stage}-dead-letters
      AlarmDescription: !Sub The agent could not take some mail in. Fix the cause, then run `auto-csr redrive --stage ${Stage}`.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !Ref DeadLettersName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Topic]

Outputs:
  TopicArn: {Value: !Ref Topic}
