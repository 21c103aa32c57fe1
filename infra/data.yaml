AWSTemplateFormatVersion: "2010-09-09"
Description: auto-csr's mail, cases and queue. Deleting this stack keeps the mail bucket and the table.

Parameters:
  Stage:
    Type: String
    Default: prod
    AllowedPattern: "[a-z][a-z0-9]{0,11}"

Resources:
  MailBucket:
    Type: AWS::S3::Bucket
    DependsOn: QueuePolicy  # S3 checks that it may send before it accepts the notification.
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      # Computed, because the queue's policy must name the bucket before it exists.
      BucketName: !Sub auto-csr-${Stage}-mail-${AWS::AccountId}-${AWS::Region}
      # There is no versioning: erased mail must leave no copy.
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration:
        Rules:
          - {Id: downloads, Status: Enabled, Prefix: downloads/, ExpirationInDays: 1}
      NotificationConfiguration:
        QueueConfigurations:
          - Event: s3:ObjectCreated:*
            Queue: !GetAtt Queue.Arn
            Filter:
              S3Key:
                Rules:
                  - {Name: prefix, Value: emails/}
                  - {Name: suffix, Value: .json}

  MailBucketPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref MailBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt MailBucket.Arn, !Sub "${MailBucket.Arn}/*"]
            Condition:
              Bool: {aws:SecureTransport: "false"}

  CodeBucket:
    Type: AWS::S3::Bucket
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration:
        Rules:
          - Id: broken-uploads
            Status: Enabled
            AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}

  CodeBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref CodeBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt CodeBucket.Arn, !Sub "${CodeBucket.Arn}/*"]
            Condition:
              Bool: {aws:SecureTransport: "false"}

  Queue:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      QueueName: !Sub auto-csr-${Stage}-queue
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      VisibilityTimeout: 1800  # Six times the agent's timeout.
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt DeadLetters.Arn
        maxReceiveCount: 5

  DeadLetters:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      QueueName: !Sub auto-csr-${Stage}-dead-letters
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  QueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref Queue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: s3.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt Queue.Arn
            Condition:
              ArnEquals:
                aws:SourceArn: !Sub arn:${AWS::Partition}:s3:::auto-csr-${Stage}-mail-${AWS::AccountId}-${AWS::Region}
              StringEquals:
                aws:SourceAccount: !Ref AWS::AccountId

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      TableName: !Sub auto-csr-${Stage}
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      KeySchema:
        - {AttributeName: key, KeyType: HASH}
      AttributeDefinitions:
        - {AttributeName: key, AttributeType: S}
        - {AttributeName: by_state_group, AttributeType: S}
        - {AttributeName: by_state_rank, AttributeType: S}
        - {AttributeName: by_owner_group, AttributeType: S}
        - {AttributeName: by_owner_rank, AttributeType: S}
        - {AttributeName: by_time_group, AttributeType: S}
        - {AttributeName: by_time_rank, AttributeType: S}
        - {AttributeName: by_due_group, AttributeType: S}
        - {AttributeName: by_due_rank, AttributeType: S}
      GlobalSecondaryIndexes:
        - IndexName: by_state
          Projection: {ProjectionType: ALL}
          KeySchema:
            - {AttributeName: by_state_group, KeyType: HASH}
            - {AttributeName: by_state_rank, KeyType: RANGE}
        - IndexName: by_owner
          Projection: {ProjectionType: ALL}
          KeySchema:
            - {AttributeName: by_owner_group, KeyType: HASH}
            - {AttributeName: by_owner_rank, KeyType: RANGE}
        - IndexName: by_time
          Projection: {ProjectionType: ALL}
          KeySchema:
            - {AttributeName: by_time_group, KeyType: HASH}
            - {AttributeName: by_time_rank, KeyType: RANGE}
        - IndexName: by_due
          Projection: {ProjectionType: ALL}
          KeySchema:
            - {AttributeName: by_due_group, KeyType: HASH}
            - {AttributeName: by_due_rank, KeyType: RANGE}

Outputs:
  MailBucket: {Value: !Ref MailBucket}
  CodeBucket: {Value: !Ref CodeBucket}
  TableName: {Value: !Ref Table}
  QueueUrl: {Value: !Ref Queue}
  QueueName: {Value: !GetAtt Queue.QueueName}
  DeadLettersUrl: {Value: !Ref DeadLetters}
  DeadLettersName: {Value: !GetAtt DeadLetters.QueueName}
