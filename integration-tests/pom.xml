<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.pqstream</groupId>
    <artifactId>pqstream-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>pqstream-integration-tests</artifactId>
  <name>pqstream integration tests</name>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <!-- These tests compile only under the profile that brings Delta and Iceberg. -->
    <uncompiled.tests>io/pqstream/it/lake/**</uncompiled.tests>
  </properties>

  <dependencies>
    <!-- Spark comes first, so that its versions of shared libraries win. -->
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_${scala.binary.version}</artifactId>
      <version>${spark.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.pqstream</groupId>
      <artifactId>pqstream</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <!-- Classes compiled against one Spark do not link on another. -->
    <directory>target/spark-${spark.version}-${scala.binary.version}</directory>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <executions>
            <execution>
              <!-- The server runs in a JVM of its own, where its libraries clash with none. -->
              <id>s3-server</id>
              <phase>pre-integration-test</phase>
              <goals>
                <goal>copy</goal>
              </goals>
              <configuration>
                <artifactItems>
                  <artifactItem>
                    <groupId>org.gaul</groupId>
                    <artifactId>s3proxy</artifactId>
                    <version>2.6.0</version>
                    <classifier>jar-with-dependencies</classifier>
                    <outputDirectory>${project.basedir}/target</outputDirectory>
                    <destFileName>s3proxy.jar</destFileName>
                  </artifactItem>
                </artifactItems>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <!-- These tests borrow the unit tests' generators and keys, compiled for this Spark. -->
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${project.basedir}/../connector/src/test/java</root>
                <root>${project.basedir}/../core/src/test/java</root>
              </compileSourceRoots>
              <testIncludes>
                <include>io/pqstream/it/**</include>
                <include>io/pqstream/property/Random*.java</include>
                <include>io/pqstream/property/Conditions.java</include>
                <include>io/pqstream/property/Draw.java</include>
                <include>io/pqstream/property/LeafKind.java</include>
                <include>io/pqstream/property/Projections.java</include>
                <include>io/pqstream/property/RowText.java</include>
                <include>io/pqstream/property/Table.java</include>
                <include>io/pqstream/testing/TestKeys.java</include>
              </testIncludes>
              <testExcludes>
                <exclude>${uncompiled.tests}</exclude>
              </testExcludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- This JVM makes the huge pages; the Sparks that it forks have small heaps. -->
          <argLine>-Xmx2g</argLine>
          <!-- A test mostly waits for one thread of one Spark. -->
          <forkCount>2</forkCount>
          <systemPropertyVariables>
            <pqstream.root>${project.basedir}/..</pqstream.root>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- SparkHome keeps these off Spark's class path, and tests attach them as users do. -->
      <id>lake</id>
      <properties>
        <uncompiled.tests>none</uncompiled.tests>
      </properties>
      <dependencies>
        <dependency>
          <groupId>io.delta</groupId>
          <artifactId>${delta.artifact}</artifactId>
          <version>${delta.version}</version>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>org.apache.iceberg</groupId>
          <artifactId>${iceberg.artifact}</artifactId>
          <version>${iceberg.version}</version>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>org.apache.iceberg</groupId>
          <artifactId>iceberg-aws-bundle</artifactId>
          <version>${iceberg.version}</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <!-- S3IT. The AWS SDK is over half a gigabyte, so the default build goes without it. -->
      <id>ci</id>
      <properties>
        <!-- Must be the version of Hadoop that spark.version brings. -->
        <hadoop.version>3.4.2</hadoop.version>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-aws</artifactId>
          <version>${hadoop.version}</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
