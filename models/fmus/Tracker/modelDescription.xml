<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="Tracker" guid="{3c7453f3-7de3-42dd-93f0-702eccc5779b}"
    description="Seeks the maximum power point by perturbing and observing">
  <CoSimulation modelIdentifier="Tracker" canHandleVariableCommunicationStepSize="true"
      canGetAndSetFMUstate="true" canSerializeFMUstate="true" canNotUseMemoryManagementFunctions="true"/>
  <UnitDefinitions>
    <Unit name="W"><BaseUnit kg="1" m="2" s="-3"/></Unit>
    <Unit name="V"><BaseUnit kg="1" m="2" s="-3" A="-1"/></Unit>
  </UnitDefinitions>
  <DefaultExperiment startTime="0" stopTime="86400" stepSize="2"/>
  <ModelVariables>
    <ScalarVariable name="setpoint" valueReference="0" causality="output" description="Voltage to hold">
      <Real unit="V"/>
    </ScalarVariable>
    <ScalarVariable name="power" valueReference="1" causality="input" description="Measured power">
      <Real unit="W" start="0"/>
    </ScalarVariable>
    <ScalarVariable name="voltage" valueReference="2" causality="input" description="Measured voltage">
      <Real unit="V" start="0"/>
    </ScalarVariable>
    <ScalarVariable name="stride" valueReference="3" causality="parameter" variability="fixed" description="Change at each step">
      <Real unit="V" start="1" min="0.001"/>
    </ScalarVariable>
    <ScalarVariable name="lowest" valueReference="4" causality="parameter" variability="fixed" description="Lowest setpoint, and the first">
      <Real unit="V" start="200" min="0.001"/>
    </ScalarVariable>
    <ScalarVariable name="highest" valueReference="5" causality="parameter" variability="fixed" description="Highest setpoint">
      <Real unit="V" start="450" min="0.001"/>
    </ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs>
      <Unknown index="1" dependencies=""/>
    </Outputs>
    <InitialUnknowns>
      <Unknown index="1" dependencies="4 5 6"/>
    </InitialUnknowns>
  </ModelStructure>
</fmiModelDescription>
