FROM python:3.13-slim
COPY . /srv/source
RUN python3 -m venv /srv/chips \
 && /srv/chips/bin/pip install --no-cache-dir /srv/source \
 && /srv/chips/bin/python -m chips.server.conda_forge /srv/postgres 'postgresql 18.*' \
 && install -d -o nobody -m 700 /srv/data
ENV PATH=/srv/chips/bin:/srv/postgres/bin:$PATH HOME=/srv/data CHIPS_HOME=/srv/data \
    CHIPS_HOST=0.0.0.0 CHIPS_OWNER=Owner
USER nobody
VOLUME /srv/data
EXPOSE 4431
CMD ["chips", "up", "--no-browser"]
