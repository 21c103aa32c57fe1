# auto-csr on one Linux machine. docs/deployment.md has the first steps.
x-auto-csr: &auto-csr
  build: .
  init: true
  restart: unless-stopped
  # The console and Google's sign-in listen on loopback only, so they share the host's.
  network_mode: host
  volumes: [data:/data]
  environment: [OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_MODEL, LOG_LEVEL]

services:
  agent:
    <<: *auto-csr
    command: [run]
  console:
    <<: *auto-csr
    command: [console, --port, "8000", --tier, admin]

volumes:
  data:
