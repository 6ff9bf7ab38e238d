<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="Room" guid="{6f0d2c1e-52a7-4b8e-9d35-0c7a1f4be921}"
    description="A heated room as one thermal mass, scaled to settle within a minute">
  <CoSimulation modelIdentifier="Room" canHandleVariableCommunicationStepSize="true"
                canGetAndSetFMUstate="true" canSerializeFMUstate="true"
      canNotUseMemoryManagementFunctions="true"/>
  <UnitDefinitions>
    <Unit name="K"><BaseUnit K="1"/></Unit>
    <Unit name="kg"><BaseUnit kg="1"/></Unit>
    <Unit name="W"><BaseUnit kg="1" m="2" s="-3"/></Unit>
    <Unit name="W/K"><BaseUnit kg="1" m="2" s="-3" K="-1"/></Unit>
    <Unit name="J/(kg.K)"><BaseUnit m="2" s="-2" K="-1"/></Unit>
  </UnitDefinitions>
  <DefaultExperiment startTime="0" stopTime="60" stepSize="0.1"/>
  <ModelVariables>
    <ScalarVariable name="T" valueReference="0" causality="output" description="Room temperature">
      <Real unit="K"/>
    </ScalarVariable>
    <ScalarVariable name="power" valueReference="1" causality="input" description="Heating power">
      <Real unit="W" start="0"/>
    </ScalarVariable>
    <ScalarVariable name="window" valueReference="2" causality="input" variability="discrete" description="The window is open">
      <Boolean start="false"/>
    </ScalarVariable>
    <ScalarVariable name="mass" valueReference="3" causality="parameter" variability="fixed" description="Mass that stores heat">
      <Real unit="kg" start="1000" min="0.001"/>
    </ScalarVariable>
    <ScalarVariable name="heatCapacity" valueReference="4" causality="parameter" variability="fixed" description="Its specific heat capacity">
      <Real unit="J/(kg.K)" start="1" min="0.001"/>
    </ScalarVariable>
    <ScalarVariable name="wallLoss" valueReference="5" causality="parameter" variability="tunable" description="Conductance of the walls">
      <Real unit="W/K" start="40" min="0.001"/>
    </ScalarVariable>
    <ScalarVariable name="windowLoss" valueReference="6" causality="parameter" variability="tunable" description="Conductance of the open window">
      <Real unit="W/K" start="60" min="0"/>
    </ScalarVariable>
    <ScalarVariable name="outside" valueReference="7" causality="parameter" variability="tunable" description="Outside temperature">
      <Real unit="K" start="278.15" min="0"/>
    </ScalarVariable>
    <ScalarVariable name="T0" valueReference="8" causality="parameter" variability="fixed" description="Room temperature at the start">
      <Real unit="K" start="288.15" min="0"/>
    </ScalarVariable>
    <ScalarVariable name="heatLoss" valueReference="9" causality="local" description="Heat that flows outside">
      <Real unit="W"/>
    </ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs>
      <Unknown index="1" dependencies=""/>
    </Outputs>
    <InitialUnknowns>
      <Unknown index="1" dependencies="9"/>
    </InitialUnknowns>
  </ModelStructure>
</fmiModelDescription>
