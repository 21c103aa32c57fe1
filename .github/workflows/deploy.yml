# Needs a GitHub environment for each stage, with the variables AWS_ROLE_ARN and AWS_REGION, and the home's
# settings.yaml, policy.yaml, templates.yaml and knowledge/ committed under shop/. See docs/deployment.md.
name: Deploy

on:
  workflow_dispatch:
    inputs:
      stage:
        description: The stage, which is also the GitHub environment
        default: prod
        required: true

permissions:
  contents: read
  id-token: write

concurrency: deploy-${{ inputs.stage }}

jobs:
  deploy:
    runs-on: ubuntu-latest
    timeout-minutes: 55
    environment: ${{ inputs.stage }}
    env:
      AUTO_CSR_HOME: shop
      AUTO_CSR_STAGE: ${{ inputs.stage }}
    steps:
      - uses: actions/checkout@v5
      - name: Refuse to push the samples over the shop's own files
        run: ls shop/settings.yaml shop/policy.yaml shop/templates.yaml shop/knowledge
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install --constraint dev-requirements.txt '.[deploy]'
      - run: auto-csr init
      # Built before there are credentials, which the build has no need of.
      - run: auto-csr package --out dist
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.AWS_ROLE_ARN }}
          aws-region: ${{ vars.AWS_REGION }}
      - run: auto-csr deploy --from dist
      - run: auto-csr status
