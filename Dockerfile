# See docs/deployment.md.
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/relembra && /opt/relembra/bin/pip install --no-cache-dir .

FROM python:3.11-slim-bookworm
COPY --from=build /opt/relembra /opt/relembra
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/relembra relembra \
    && install -d -m 700 -o relembra -g relembra /var/lib/relembra
# The config, the data and the search model all go under the home folder.
ENV HOME=/var/lib/relembra PATH="/opt/relembra/bin:$PATH"
USER 10001:10001
WORKDIR /var/lib/relembra
VOLUME /var/lib/relembra
EXPOSE 8420
# It asks directly, whatever HTTP_PROXY says.
HEALTHCHECK --interval=30s --timeout=10s --start-period=2m \
    CMD ["python", "-c", "import http.client as h, sys; c = h.HTTPConnection('127.0.0.1', 8420); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["relembra"]
CMD ["serve", "--host", "0.0.0.0"]
