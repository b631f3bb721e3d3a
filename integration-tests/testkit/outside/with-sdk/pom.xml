<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>example</groupId>
    <artifactId>outside</artifactId>
    <version>1</version>
  </parent>

  <artifactId>with-sdk</artifactId>
  <description>Its one test is the README's.</description>

  <dependencies>
    <dependency>
      <groupId>io.keelson</groupId>
      <artifactId>keelson-client</artifactId>
      <version>${keelson.version}</version>
    </dependency>
  </dependencies>
</project>
