<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="3.0" modelName="Types" instantiationToken="types">
  <CoSimulation modelIdentifier="Types" canHandleVariableCommunicationStepSize="true" fixedInternalStepSize="0.25"/>
  <TypeDefinitions>
    <EnumerationType name="Mode"><Item name="slow" value="1"/><Item name="fast" value="10"/></EnumerationType>
  </TypeDefinitions>
  <ModelVariables>
    <Float64 name="time" valueReference="0" causality="independent"/>
    <UInt64 name="n" valueReference="21" causality="structuralParameter" variability="tunable" start="2"/>
    <Float64 name="gain" valueReference="22" causality="parameter" variability="tunable" start="1"><Alias name="factor"/></Float64>
    <String name="resources" valueReference="23" causality="output"/>
    <Float32 name="float32In" valueReference="1" causality="input" start="0"/>
    <Float32 name="float32Out" valueReference="101" causality="output"/>
    <Float64 name="float64In" valueReference="2" causality="input" start="0"/>
    <Float64 name="float64Out" valueReference="102" causality="output"/>
    <Int8 name="int8In" valueReference="3" causality="input" start="0"/>
    <Int8 name="int8Out" valueReference="103" causality="output"/>
    <UInt8 name="uint8In" valueReference="4" causality="input" start="0"/>
    <UInt8 name="uint8Out" valueReference="104" causality="output"/>
    <Int16 name="int16In" valueReference="5" causality="input" start="0"/>
    <Int16 name="int16Out" valueReference="105" causality="output"/>
    <UInt16 name="uint16In" valueReference="6" causality="input" start="0"/>
    <UInt16 name="uint16Out" valueReference="106" causality="output"/>
    <Int32 name="int32In" valueReference="7" causality="input" start="0"/>
    <Int32 name="int32Out" valueReference="107" causality="output"/>
    <UInt32 name="uint32In" valueReference="8" causality="input" start="0"/>
    <UInt32 name="uint32Out" valueReference="108" causality="output"/>
    <Int64 name="int64In" valueReference="9" causality="input" start="0"/>
    <Int64 name="int64Out" valueReference="109" causality="output"/>
    <UInt64 name="uint64In" valueReference="10" causality="input" start="0"/>
    <UInt64 name="uint64Out" valueReference="110" causality="output"/>
    <Boolean name="booleanIn" valueReference="11" causality="input" start="false"/>
    <Boolean name="booleanOut" valueReference="111" causality="output"/>
    <String name="stringIn" valueReference="12" causality="input"><Start value=""/></String>
    <String name="stringOut" valueReference="112" causality="output"/>
    <Binary name="binaryIn" valueReference="13" causality="input"><Start value=""/></Binary>
    <Binary name="binaryOut" valueReference="113" causality="output"/>
    <Enumeration name="modeIn" valueReference="14" causality="input" declaredType="Mode" start="1"/>
    <Enumeration name="modeOut" valueReference="114" causality="output" declaredType="Mode"/>
    <Float64 name="vectorIn" valueReference="20" causality="input" start="1"><Dimension valueReference="21"/></Float64>
    <Float64 name="vectorOut" valueReference="120" causality="output"><Dimension valueReference="21"/></Float64>
    <Int16 name="int16sIn" valueReference="30" causality="input" start="0 0"><Dimension start="2"/></Int16>
    <Int16 name="int16sOut" valueReference="130" causality="output"><Dimension start="2"/></Int16>
    <Boolean name="booleansIn" valueReference="31" causality="input" start="false false"><Dimension start="2"/></Boolean>
    <Boolean name="booleansOut" valueReference="131" causality="output"><Dimension start="2"/></Boolean>
    <String name="stringsIn" valueReference="32" causality="input"><Dimension start="2"/><Start value=""/><Start value=""/></String>
    <String name="stringsOut" valueReference="132" causality="output"><Dimension start="2"/></String>
  </ModelVariables>
  <ModelStructure>
    <Output valueReference="101"/>
    <Output valueReference="102"/>
    <Output valueReference="103"/>
    <Output valueReference="104"/>
    <Output valueReference="105"/>
    <Output valueReference="106"/>
    <Output valueReference="107"/>
    <Output valueReference="108"/>
    <Output valueReference="109"/>
    <Output valueReference="110"/>
    <Output valueReference="111"/>
    <Output valueReference="112"/>
    <Output valueReference="113"/>
    <Output valueReference="114"/>
    <Output valueReference="120"/>
    <Output valueReference="130"/>
    <Output valueReference="131"/>
    <Output valueReference="132"/>
    <Output valueReference="23"/>
    <InitialUnknown valueReference="101"/>
    <InitialUnknown valueReference="102"/>
    <InitialUnknown valueReference="103"/>
    <InitialUnknown valueReference="104"/>
    <InitialUnknown valueReference="105"/>
    <InitialUnknown valueReference="106"/>
    <InitialUnknown valueReference="107"/>
    <InitialUnknown valueReference="108"/>
    <InitialUnknown valueReference="109"/>
    <InitialUnknown valueReference="110"/>
    <InitialUnknown valueReference="111"/>
    <InitialUnknown valueReference="112"/>
    <InitialUnknown valueReference="113"/>
    <InitialUnknown valueReference="114"/>
    <InitialUnknown valueReference="120"/>
    <InitialUnknown valueReference="130"/>
    <InitialUnknown valueReference="131"/>
    <InitialUnknown valueReference="132"/>
    <InitialUnknown valueReference="23"/>
  </ModelStructure>
</fmiModelDescription>
