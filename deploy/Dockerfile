# From the repository's root:
#   docker build -f deploy/Dockerfile -t flakehouse .
#   docker run --rm --user "$(id -u)" -v "$PWD:/data" flakehouse nightly

FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN go build -trimpath -ldflags "-s -w -X main.releaseVersion=${VERSION}" -o /flakehouse ./cmd/flakehouse

# DuckDB needs glibc and libstdc++, so a static base image will not do.
FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /flakehouse /usr/local/bin/flakehouse
RUN install -d -o 65532 -g 65532 /data
USER 65532:65532
WORKDIR /data
ENV FLAKEHOUSE_CACHE_DIR=/tmp/cache
ENTRYPOINT ["flakehouse"]
CMD ["nightly"]
