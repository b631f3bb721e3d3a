# docker build --tag keelson --file deploy/docker/Dockerfile deploy/dist/target
FROM debian:12-slim

COPY keelson_*_all.deb /tmp/keelson.deb
RUN apt-get update \
 && apt-get install --yes --no-install-recommends /tmp/keelson.deb \
 && rm -rf /tmp/keelson.deb /var/lib/apt/lists/*

USER keelson
VOLUME /var/lib/keelson
EXPOSE 7400 7401 7402 9092
CMD ["keelson", "server", "/etc/keelson/node.properties"]
