<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.keelson</groupId>
    <artifactId>keelson-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>keelson-monitoring-tests</artifactId>
  <description>Tests of the HTTP port, the doctor, the console in a browser, and the metrics in Prometheus.</description>

  <properties>
    <test.jvm.options>${process.test.jvm.options}</test.jvm.options>
    <long.tag>long</long.tag>
    <foreign.tag>foreign</foreign.tag>
    <excludedGroups>${long.tag},${foreign.tag}</excludedGroups>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.keelson</groupId>
      <artifactId>keelson-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.keelson</groupId>
      <artifactId>keelson-cluster-tests</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.53.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>long</id>
      <properties>
        <long.tag>none</long.tag>
      </properties>
    </profile>
    <!-- Also runs Chromium and Prometheus, which docs/testing.md says how to install. -->
    <profile>
      <id>foreign</id>
      <properties>
        <foreign.tag>none</foreign.tag>
      </properties>
    </profile>
  </profiles>
</project>
