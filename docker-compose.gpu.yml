# Adds a GPU worker and sends it the fine-tuning jobs: docker compose -f docker-compose.yml -f docker-compose.gpu.yml up
services:
  api:
    environment:
      INTENTSCOPE_GPU_QUEUE: "true"

  gpu-worker:
    extends:
      file: docker-compose.yml
      service: worker
    build:
      context: .
      args:
        TORCH_INDEX: ""
    command: [worker, --gpu]
    environment:
      INTENTSCOPE_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
