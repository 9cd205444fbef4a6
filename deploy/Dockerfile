# One image for the server, the Ray head and the workers. Its build context is the project's root.
ARG PYTHON_IMAGE=python:3.12-slim
FROM ${PYTHON_IMAGE}

ENV PATH=/opt/plyward/bin:$PATH \
    PLYWARD_CACHE_DIR=/var/cache/plyward \
    PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1

# Dependencies have a layer of their own, so that a change to the code rebuilds quickly.
WORKDIR /usr/src/plyward
COPY pyproject.toml .
RUN python3 -m venv /opt/plyward \
    && python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > requirements.txt \
    && pip install --quiet --requirement requirements.txt \
    && useradd --uid 10001 --no-create-home plyward \
    && install --directory --owner plyward /var/cache/plyward /secrets/ray /secrets/redis

COPY . .
RUN pip install --quiet --no-deps .

USER 10001
RUN plyward compile

ENTRYPOINT ["plyward"]
