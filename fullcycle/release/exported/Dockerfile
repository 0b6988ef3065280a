FROM python:$python-slim
WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN python -m compileall -q fullcycle \
    && chmod -R a+rX . \
    && useradd --uid 10001 model \
    && install -d -o model traffic
USER model
VOLUME /app/traffic
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/ready')"]
CMD ["python", "serve.py", "--host", "0.0.0.0"]
