# One image for the servers and the matchmaker. From the root of the repository:
#   docker build -f examples/deploy/Dockerfile -t arena:1 .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release -p prediction-examples -p prediction-matchmaker --bin arena --bin matchmaker

FROM debian:bookworm-slim
COPY --from=build /source/target/release/arena /source/target/release/matchmaker /usr/local/bin/
USER 65532:65532
# No shell in between, so that SIGTERM reaches the program.
ENTRYPOINT ["arena"]
