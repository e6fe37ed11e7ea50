FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY app app
COPY worker worker
COPY migrations migrations
RUN python -m venv /opt/softsense \
    && /opt/softsense/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --uid 10001 softsense && install --directory --owner softsense --mode 700 /data
COPY --from=build /opt/softsense /opt/softsense
ENV PATH=/opt/softsense/bin:$PATH SOFTSENSE_DATA_DIR=/data SOFTSENSE_ALLOWED_HOSTS=localhost
USER 10001
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8000/health/ready', trust_env=False).raise_for_status()"]
# Every address of the container's own network. What is published decides who can reach it.
CMD ["softsense", "serve", "--host", "0.0.0.0", "--port", "8000"]
