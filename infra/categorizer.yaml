AWSTemplateFormatVersion: "2010-09-09"
Description: auto-csr's categorizer on SageMaker.

Parameters:
  EndpointName: {Type: String, Default: email-categorizer-endpoint}
  CodeBucket: {Type: String}
  ModelKey: {Type: String, Description: The key of model.tar.gz in CodeBucket.}
  Image: {Type: String, Description: The region's PyTorch CPU inference image.}
  InstanceType:
    Type: String
    Default: serverless
    Description: serverless, or an always-on x86 instance type such as ml.m5.large.
    AllowedPattern: serverless|ml\.[a-z0-9]+\.[a-z0-9]+
  EndpointMemory:
    Type: Number
    Default: 2048
    AllowedValues: [2048, 3072, 4096, 5120, 6144]
  LogRetentionDays:
    Type: Number
    Default: 30

Conditions:
  Serverless: !Equals [!Ref InstanceType, serverless]

Resources:
  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /aws/sagemaker/Endpoints/${EndpointName}
      RetentionInDays: !Ref LogRetentionDays

  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: sagemaker.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: categorizer
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              # Not one key: the old model serves, and can be rolled back to, until the new one is up.
              - Effect: Allow
                Action: s3:GetObject
                Resource: !Sub arn:${AWS::Partition}:s3:::${CodeBucket}/model/*
              - Effect: Allow
                Action: s3:ListBucket
                Resource: !Sub arn:${AWS::Partition}:s3:::${CodeBucket}
              - Effect: Allow
                Action: [logs:CreateLogGroup, logs:CreateLogStream, logs:DescribeLogStreams, logs:PutLogEvents]
                Resource: !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:${Logs}:*
              - Effect: Allow
                Action: [ecr:BatchCheckLayerAvailability, ecr:BatchGetImage, ecr:GetDownloadUrlForLayer]
                Resource: !Sub
                  - arn:${AWS::Partition}:ecr:${AWS::Region}:${Registry}:repository/pytorch-inference
                  - Registry: !Select [0, !Split [., !Ref Image]]
              # These actions take no narrower resource.
              - Effect: Allow
                Action: [ecr:GetAuthorizationToken, cloudwatch:PutMetricData]
                Resource: "*"

  # The model and its config have no names of their own, so a new one is made beside the old and then swapped in.
  Model:
    Type: AWS::SageMaker::Model
    Properties:
      ExecutionRoleArn: !GetAtt Role.Arn
      PrimaryContainer:
        Image: !Ref Image
        ModelDataUrl: !Sub s3://${CodeBucket}/${ModelKey}
        Environment:
          SAGEMAKER_PROGRAM: inference.py
          SAGEMAKER_MODEL_SERVER_WORKERS: "1"

  Config:
    Type: AWS::SageMaker::EndpointConfig
    Properties:
      ProductionVariants:
        - !If
          - Serverless
          - VariantName: AllTraffic
            ModelName: !GetAtt Model.ModelName
            ServerlessConfig: {MemorySizeInMB: !Ref EndpointMemory, MaxConcurrency: 4}
          - VariantName: AllTraffic
            ModelName: !GetAtt Model.ModelName
            InstanceType: !Ref InstanceType
            InitialInstanceCount: 1

  Endpoint:
    Type: AWS::SageMaker::Endpoint
    Properties:
      EndpointName: !Ref EndpointName
      EndpointConfigName: !GetAtt Config.EndpointConfigName
