# Built from the project's root: docker build --file deploy/Dockerfile .
FROM python:3.14-slim AS build
COPY . /source
RUN python -m venv /opt/backcourt \
    && /opt/backcourt/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.14-slim
# FFmpeg attaches and cuts video, and writes the captions in this font.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ffmpeg fonts-dejavu-core \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/backcourt /opt/backcourt
RUN useradd --uid 10001 --home-dir /data --no-create-home backcourt \
    && install --directory --owner backcourt /data /data/library
# The installation is not the user's to write, so compiled kernels are kept with the data.
ENV PATH=/opt/backcourt/bin:$PATH NUMBA_CACHE_DIR=/data/.kernels PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
CMD ["backcourt", "--help"]
