# The collector. It also carries the agent, for init containers to copy.
# In the unpacked archive: docker build -t stallpoint:0.1.0 .
FROM eclipse-temurin:21-jre-noble

COPY bin /opt/stallpoint/bin
COPY lib /opt/stallpoint/lib
RUN mkdir /data && chown 7411:7411 /data

ENV PATH=/opt/stallpoint/bin:$PATH \
    STALLPOINT_JAVA_OPTS=-XX:MaxRAMPercentage=60
USER 7411:7411
VOLUME /data
EXPOSE 7411

# Off loopback it wants STALLPOINT_TOKEN for agents, and STALLPOINT_READ_TOKEN for readers.
ENTRYPOINT ["stallpoint"]
CMD ["serve", "--host", "0.0.0.0", "--data", "/data"]
