# The sidecar of Argo CD's repo server, the enforcer, and a CI image: fleetloom, helm and plugin.yaml.
FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY benches benches
COPY src src
# The last stage has no zlib.
RUN LIBZ_SYS_STATIC=1 cargo build --release --locked --bin fleetloom && strip target/release/fleetloom

FROM docker.io/alpine/helm:4.2.0 AS helm

FROM gcr.io/distroless/cc-debian12
LABEL org.opencontainers.image.title=fleetloom org.opencontainers.image.licenses=Apache-2.0
COPY --from=build /source/target/release/fleetloom /usr/local/bin/fleetloom
COPY --from=helm /usr/bin/helm /usr/local/bin/helm
COPY plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
COPY LICENSE /usr/share/doc/fleetloom/LICENSE
# Charts are cached in the one folder that a Pod with a read-only root can write to.
ENV XDG_CACHE_HOME=/tmp/cache
# Argo CD's repo server reaches the sidecar's socket only if both run as this user.
USER 999:999
ENTRYPOINT ["fleetloom"]
