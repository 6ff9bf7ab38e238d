<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="released" tests="1" failures="0" errors="0" skipped="0" time="0.000">
  <testsuite name="released" tests="1" failures="0" errors="0" skipped="0" time="0.000">
    <properties>
      <property name="hash" value="1e2f0860e01f7a91"/>
      <property name="simulated" value="10 s"/>
    </properties>
    <testcase name="rises" classname="released" time="0.000"/>
  </testsuite>
</testsuites>
