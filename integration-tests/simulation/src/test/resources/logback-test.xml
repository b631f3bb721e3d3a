<configuration>
  <appender name="simulation" class="io.keelson.simulation.SimulationLog"/>
  <root level="OFF">
    <appender-ref ref="simulation"/>
  </root>
</configuration>
