FROM python:3.11-bookworm AS build

# The CPU build of torch is several gigabytes smaller. For CUDA, set this to the empty string.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PATH=/opt/intentscope/bin:$PATH
RUN python -m venv /opt/intentscope
WORKDIR /source
COPY constraints.txt .
RUN pip install --no-deps -c constraints.txt ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch
COPY . .
RUN pip install -c constraints.txt .


FROM python:3.11-slim-bookworm

RUN useradd --uid 10001 --create-home intentscope && install -d -o intentscope -m 700 /data
COPY --from=build /opt/intentscope /opt/intentscope
ENV PATH=/opt/intentscope/bin:$PATH
ENV INTENTSCOPE_DATA_DIR=/data INTENTSCOPE_HOST=0.0.0.0 INTENTSCOPE_PORT=8000 HF_HOME=/data/hub
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=60s CMD ["python", "-c", "import http.client, os; api = http.client.HTTPConnection('127.0.0.1', int(os.environ['INTENTSCOPE_PORT'])); api.request('GET', '/healthz'); assert api.getresponse().status == 200"]
ENTRYPOINT ["intentscope"]
CMD ["serve"]
