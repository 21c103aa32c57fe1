AWSTemplateFormatVersion: "2010-09-09"
Description: auto-csr's web console, and the staff who may sign in to it.

Parameters:
  Stage: {Type: String, Default: prod}
  SecretPrefix: {Type: String, Default: ""}
  MailBucket: {Type: String}
  TableName: {Type: String}
  QueueUrl: {Type: String}
  QueueName: {Type: String}
  CodeBucket: {Type: String}
  ConsoleKey: {Type: String}
  OidcIssuer: {Type: String, Default: "", Description: Your own OpenID provider. Without it the stack makes a Cognito pool.}
  OidcClientId: {Type: String, Default: ""}
  OidcGroupsClaim: {Type: String, Default: "cognito:groups"}
  OidcLogoutUrl: {Type: String, Default: ""}
  LogLevel: {Type: String, Default: INFO, AllowedValues: [DEBUG, INFO, WARNING, ERROR]}
  LogRetentionDays: {Type: Number, Default: 30}

Conditions:
  Cognito: !Equals [!Ref OidcIssuer, ""]

Resources:
  # Its groups are named after the policy's tiers, so `auto-csr staff add` makes them.
  Staff:
    Type: AWS::Cognito::UserPool
    Condition: Cognito
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      UserPoolName: !Sub auto-csr-${Stage}
      UsernameAttributes: [email]
      UsernameConfiguration: {CaseSensitive: false}
      AutoVerifiedAttributes: [email]
      # The audit log names people by address, so nobody may take one that is not theirs.
      UserAttributeUpdateSettings:
        AttributesRequireVerificationBeforeUpdate: [email]
      AccountRecoverySetting:
        RecoveryMechanisms: [{Name: verified_email, Priority: 1}]
      Policies:
        PasswordPolicy: {MinimumLength: 12, TemporaryPasswordValidityDays: 7}
      AdminCreateUserConfig:
        AllowAdminCreateUserOnly: true
        InviteMessageTemplate:
          EmailSubject: Your support console
          EmailMessage: !Sub "Sign in at ${Api.ApiEndpoint} as {username} with the temporary password {####}"

  SignInPage:
    Type: AWS::Cognito::UserPoolDomain
    Condition: Cognito
    Properties:
      UserPoolId: !Ref Staff
      Domain: !Sub auto-csr-${Api}

  # A public client: the console proves itself with PKCE.
  Client:
    Type: AWS::Cognito::UserPoolClient
    Condition: Cognito
    Properties:
      UserPoolId: !Ref Staff
      SupportedIdentityProviders: [COGNITO]
      AllowedOAuthFlowsUserPoolClient: true
      AllowedOAuthFlows: [code]
      AllowedOAuthScopes: [openid, email, profile]
      ExplicitAuthFlows: [ALLOW_REFRESH_TOKEN_AUTH]
      PreventUserExistenceErrors: ENABLED
      CallbackURLs: [!Sub "${Api.ApiEndpoint}/auth/callback"]
      LogoutURLs: [!Sub "${Api.ApiEndpoint}/auth/signed-out"]

  Secret:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      Name: !Sub ${SecretPrefix}console/session
      GenerateSecretString:
        SecretStringTemplate: "{}"
        GenerateStringKey: session_key
        PasswordLength: 64
        ExcludePunctuation: true

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /aws/lambda/auto-csr-${Stage}-console
      RetentionInDays: !Ref LogRetentionDays

  # It stores decisions for the agent to carry out, so it reaches no mailbox, shop, ledger or OpenAI key.
  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: console
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn
              - Effect: Allow
                Action: dynamodb:GetItem
                Resource: !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TableName}
              - Effect: Allow
                Action: dynamodb:Query
                Resource:
                  - !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TableName}/index/by_state
                  - !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TableName}/index/by_owner
                  - !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TableName}/index/by_time
              - Effect: Allow
                Action: dynamodb:PutItem
                Resource: !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TableName}
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["case#*", "turn#*", "audit#*", "day-figures#*", "parcel#*", "controls#*"]
              # Without this, S3 answers 403 for a missing key, not 404.
              - Effect: Allow
                Action: s3:ListBucket
                Resource: !Sub arn:${AWS::Partition}:s3:::${MailBucket}
              - Effect: Allow
                Action: s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/config/bundle.json
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/downloads/*
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/mime/*
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/poller/cursor.json
              - Effect: Allow
                Action: s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/corrections/*
                  - !Sub arn:${AWS::Partition}:s3:::${MailBucket}/downloads/*
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: !Sub arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:${QueueName}
              - Effect: Allow
                Action: lambda:InvokeFunction
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:auto-csr-${Stage}-agent
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${SecretPrefix}console/session-??????

  Console:
    Type: AWS::Lambda::Function
    DependsOn: Secret
    Properties:
      FunctionName: !Sub auto-csr-${Stage}-console
      Runtime: python3.13
      Handler: auto_csr.console.handler.handler
      Code: {S3Bucket: !Ref CodeBucket, S3Key: !Ref ConsoleKey}
      Role: !GetAtt Role.Arn
      MemorySize: 1769  # One whole CPU, because a person waits for its cold start.
      Timeout: 29
      Environment:
        Variables:
          STAGE: !Ref Stage
          INBOUND_EMAIL_BUCKET: !Ref MailBucket
          TABLE_NAME: !Ref TableName
          QUEUE_URL: !Ref QueueUrl
          CONSOLE_URL: !GetAtt Api.ApiEndpoint
          CONSOLE_SECRET: !Sub ${SecretPrefix}console/session
          AGENT_FUNCTION: !Sub auto-csr-${Stage}-agent
          LOG_LEVEL: !Ref LogLevel
          OIDC_ISSUER: !If [Cognito, !Sub "https://cognito-idp.${AWS::Region}.${AWS::URLSuffix}/${Staff}", !Ref OidcIssuer]
          OIDC_CLIENT_ID: !If [Cognito, !Ref Client, !Ref OidcClientId]
          OIDC_GROUPS_CLAIM: !Ref OidcGroupsClaim
          OIDC_LOGOUT_URL: !If
            - Cognito
            - !Sub https://auto-csr-${Api}.auth.${AWS::Region}.amazoncognito.com/logout
            - !Ref OidcLogoutUrl

  Api:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Sub auto-csr-${Stage}-console
      ProtocolType: HTTP

  Integration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt Console.Arn
      PayloadFormatVersion: "2.0"

  Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: $default
      Target: !Sub integrations/${Integration}

  ApiStage:
    Type: AWS::ApiGatewayV2::Stage
    Properties:
      ApiId: !Ref Api
      StageName: $default
      AutoDeploy: true
      # The address is public: this bounds what a stranger's requests can cost.
      DefaultRouteSettings: {ThrottlingRateLimit: 10, ThrottlingBurstLimit: 30}

  ApiPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Console
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

Outputs:
  ConsoleUrl: {Value: !GetAtt Api.ApiEndpoint}
  UserPoolId: {Condition: Cognito, Value: !Ref Staff}
