# auto-csr on one machine. The home and the prepared model live in the volume at /data.
FROM python:3.13-slim

WORKDIR /src
COPY requirements.txt ./
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --uid 1000 --create-home --home-dir /data shop

USER shop
WORKDIR /data
VOLUME /data
ENV AUTO_CSR_HOME=/data/home PYTHONUNBUFFERED=1
ENTRYPOINT ["auto-csr"]
CMD ["run"]
