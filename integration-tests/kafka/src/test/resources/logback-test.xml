<!-- For the tests, and for the programs of Kafka's that they start. -->
<configuration>
  <appender name="err" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%date{HH:mm:ss.SSS} %-5level %logger{0}: %message%n</pattern>
    </encoder>
  </appender>
  <root level="${kafka.log.level:-WARN}">
    <appender-ref ref="err"/>
  </root>
</configuration>
