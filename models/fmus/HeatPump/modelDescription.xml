<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="HeatPump" guid="{7c95d143-f328-408f-9af0-67dad041e235}"
    description="An air-source heat pump that reaches a share of the Carnot efficiency">
  <CoSimulation modelIdentifier="HeatPump" canHandleVariableCommunicationStepSize="true"
      canGetAndSetFMUstate="true" canSerializeFMUstate="true" canNotUseMemoryManagementFunctions="true"/>
  <UnitDefinitions>
    <Unit name="K"><BaseUnit K="1"/></Unit>
    <Unit name="W"><BaseUnit kg="1" m="2" s="-3"/></Unit>
    <Unit name="s"><BaseUnit s="1"/></Unit>
  </UnitDefinitions>
  <DefaultExperiment startTime="0" stopTime="86400" stepSize="10"/>
  <ModelVariables>
    <ScalarVariable name="heat" valueReference="0" causality="output" description="Heat delivered">
      <Real unit="W"/>
    </ScalarVariable>
    <ScalarVariable name="power" valueReference="1" causality="output" description="Electric power drawn">
      <Real unit="W"/>
    </ScalarVariable>
    <ScalarVariable name="load" valueReference="2" causality="input" description="Wanted share of its capacity, from 0 to 1">
      <Real start="0"/>
    </ScalarVariable>
    <ScalarVariable name="source" valueReference="3" causality="input" description="Outdoor temperature">
      <Real unit="K" start="278.15"/>
    </ScalarVariable>
    <ScalarVariable name="capacity" valueReference="4" causality="parameter" variability="fixed" description="Most heat that it delivers">
      <Real unit="W" start="18000" min="0.001"/>
    </ScalarVariable>
    <ScalarVariable name="flow" valueReference="5" causality="parameter" variability="fixed" description="Temperature of the heating water">
      <Real unit="K" start="313.15" min="0.001"/>
    </ScalarVariable>
    <ScalarVariable name="quality" valueReference="6" causality="parameter" variability="fixed" description="Share of the Carnot efficiency">
      <Real start="0.45" min="0.001"/>
    </ScalarVariable>
    <ScalarVariable name="lag" valueReference="7" causality="parameter" variability="fixed" description="Time constant of the compressor">
      <Real unit="s" start="120" min="0.001"/>
    </ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs>
      <Unknown index="1" dependencies=""/>
      <Unknown index="2" dependencies=""/>
    </Outputs>
    <InitialUnknowns>
      <Unknown index="1" dependencies="5 6 7 8"/>
      <Unknown index="2" dependencies="5 6 7 8"/>
    </InitialUnknowns>
  </ModelStructure>
</fmiModelDescription>
