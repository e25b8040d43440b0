"""Finding, downloading and verifying inputs."""
