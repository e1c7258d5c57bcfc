<?xml version="1.0" encoding="UTF-8"?>
<objectModel xmlns="http://standards.ieee.org/IEEE1516-2010">
  <modelIdentification>
    <name>Underfoot</name>
    <type>FOM</type>
    <version>1.0</version>
    <securityClassification>Unclassified</securityClassification>
    <description>The events of an Underfoot terrain, in one order for the whole federation.</description>
  </modelIdentification>
  <interactions>
    <interactionClass>
      <name>HLAinteractionRoot</name>
      <interactionClass>
        <name>Underfoot</name>
        <sharing>Neither</sharing>
        <transportation>HLAreliable</transportation>
        <order>Receive</order>
        <semantics>Leave out any parameter that does not apply. One gateway at a time is the leader, which orders the events.</semantics>
        <parameter><name>Term</name><dataType>UnderfootNumber</dataType>
          <semantics>Names one leader's time in the lead. Sequences start again in each term. A request with no term, or 0, is for any leader.</semantics></parameter>
        <parameter><name>RequestId</name><dataType>UnderfootNumber</dataType>
          <semantics>Chosen at random by whoever asks, and repeated in the answer. An event whose id was accepted before is ignored, unless the id is 0.</semantics></parameter>
        <interactionClass>
          <name>Event</name>
          <sharing>Neither</sharing>
          <transportation>HLAreliable</transportation>
          <order>Receive</order>
          <semantics>A change to the terrain, in the coordinates of the terrain's database.</semantics>
          <parameter><name>Kind</name><dataType>UnderfootEventKind</dataType>
            <semantics>What happens. It is the only parameter that every event needs.</semantics></parameter>
          <parameter><name>Id</name><dataType>HLAunicodeString</dataType>
            <semantics>Names a flood, for a flood or a retreat.</semantics></parameter>
          <parameter><name>At</name><dataType>UnderfootPoint</dataType>
            <semantics>The start of a flood or a fire, or the centre of a patch or a crater.</semantics></parameter>
          <parameter><name>Bounds</name><dataType>UnderfootBounds</dataType>
            <semantics>Of a rectangular patch.</semantics></parameter>
          <parameter><name>Line</name><dataType>UnderfootLine</dataType>
            <semantics>The points of a barrier or a berm.</semantics></parameter>
          <parameter><name>Level</name><dataType>UnderfootMetres</dataType>
            <semantics>The absolute height of a flood's water.</semantics></parameter>
          <parameter><name>Stage</name><dataType>UnderfootMetres</dataType>
            <semantics>The height of a flood above the river.</semantics></parameter>
          <parameter><name>MinDensity</name><dataType>UnderfootRatio</dataType>
            <semantics>The least density of vegetation that burns, from 0 to 1.</semantics></parameter>
          <parameter><name>Radius</name><dataType>UnderfootMetres</dataType>
            <semantics>Of a fire, a round patch or a crater.</semantics></parameter>
          <parameter><name>Fraction</name><dataType>UnderfootRatio</dataType>
            <semantics>How much of the reachable vegetation burns, from 0 to 1.</semantics></parameter>
          <parameter><name>Friction</name><dataType>UnderfootRatio</dataType>
            <semantics>Of a patch.</semantics></parameter>
          <parameter><name>Material</name><dataType>HLAunicodeString</dataType>
            <semantics>Of a patch, such as ice.</semantics></parameter>
          <parameter><name>ZRange</name><dataType>UnderfootHeights</dataType>
            <semantics>A patch lies only on surfaces between these heights.</semantics></parameter>
          <parameter><name>Wetness</name><dataType>UnderfootRatio</dataType>
            <semantics>Of the weather, from 0, dry, to 1.</semantics></parameter>
          <parameter><name>Crest</name><dataType>UnderfootMetres</dataType>
            <semantics>The absolute height of a barrier's top.</semantics></parameter>
          <parameter><name>Depth</name><dataType>UnderfootMetres</dataType>
            <semantics>Of a crater's centre, below the ground.</semantics></parameter>
          <parameter><name>Height</name><dataType>UnderfootMetres</dataType>
            <semantics>Of a berm's top, above the ground.</semantics></parameter>
          <parameter><name>Width</name><dataType>UnderfootMetres</dataType>
            <semantics>Of a berm, from foot to foot.</semantics></parameter>
          <interactionClass>
            <name>Request</name>
            <sharing>PublishSubscribe</sharing>
            <transportation>HLAreliable</transportation>
            <order>Receive</order>
            <semantics>Asks the leader for an event. Any federate may send it. The answer is an Ordered event or a Refusal.</semantics>
            <parameter><name>TakesBack</name><dataType>UnderfootNumber</dataType>
              <semantics>A gateway's digest of the event that its undo is meant for. Other federates leave it out.</semantics></parameter>
          </interactionClass>
          <interactionClass>
            <name>Ordered</name>
            <sharing>PublishSubscribe</sharing>
            <transportation>HLAreliable</transportation>
            <order>Receive</order>
            <semantics>An event that has happened. Only the leader sends it.</semantics>
            <parameter><name>Sequence</name><dataType>UnderfootNumber</dataType>
              <semantics>Its place in the term's history, from 1. One that was seen before is a repeat for another federate.</semantics></parameter>
          </interactionClass>
        </interactionClass>
        <interactionClass>
          <name>Refusal</name>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>Receive</order>
          <semantics>The leader has refused a request, and nothing has changed.</semantics>
          <parameter><name>Reason</name><dataType>HLAunicodeString</dataType>
            <semantics>For people to read.</semantics></parameter>
        </interactionClass>
        <interactionClass>
          <name>HistoryRequest</name>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>Receive</order>
          <semantics>Asks the leader to repeat up to 1000 Ordered events, and then to send a Status with this RequestId. Each gateway that follows also sends one with no RequestId once a second, which gets no answer.</semantics>
          <parameter><name>From</name><dataType>UnderfootNumber</dataType>
            <semantics>The first sequence that is wanted.</semantics></parameter>
        </interactionClass>
        <interactionClass>
          <name>Status</name>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>Receive</order>
          <semantics>The leader sends it after new events, and five times a second.</semantics>
          <parameter><name>Sequence</name><dataType>UnderfootNumber</dataType>
            <semantics>How many events the term's history has.</semantics></parameter>
          <parameter><name>Federate</name><dataType>HLAunicodeString</dataType>
            <semantics>The leader's name.</semantics></parameter>
          <parameter><name>ContentHash</name><dataType>HLAunicodeString</dataType>
            <semantics>Of the terrain's database, as 32 hexadecimal digits.</semantics></parameter>
          <parameter><name>StateHash</name><dataType>HLAunicodeString</dataType>
            <semantics>Of the state after those events. It is empty if the leader has already gone further.</semantics></parameter>
        </interactionClass>
        <interactionClass>
          <name>Mismatch</name>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>Receive</order>
          <semantics>A gateway has another terrain or another state than the leader's, and is leaving.</semantics>
          <parameter><name>Federate</name><dataType>HLAunicodeString</dataType>
            <semantics>Its name.</semantics></parameter>
          <parameter><name>Reason</name><dataType>HLAunicodeString</dataType>
            <semantics>For people to read.</semantics></parameter>
        </interactionClass>
      </interactionClass>
    </interactionClass>
  </interactions>
  <dataTypes>
    <simpleDataTypes>
      <simpleData>
        <name>UnderfootMetres</name><representation>HLAfloat64BE</representation>
        <units>metre</units><resolution>NA</resolution><accuracy>NA</accuracy>
        <semantics>A coordinate, a height or a length.</semantics>
      </simpleData>
      <simpleData>
        <name>UnderfootRatio</name><representation>HLAfloat64BE</representation>
        <units>NA</units><resolution>NA</resolution><accuracy>NA</accuracy>
        <semantics>A number with no unit.</semantics>
      </simpleData>
      <simpleData>
        <name>UnderfootNumber</name><representation>HLAinteger64BE</representation>
        <units>NA</units><resolution>NA</resolution><accuracy>NA</accuracy>
        <semantics>A count or an id.</semantics>
      </simpleData>
    </simpleDataTypes>
    <enumeratedDataTypes>
      <enumeratedData>
        <name>UnderfootEventKind</name><representation>HLAinteger32BE</representation>
        <semantics>The kinds of `underfoot event`.</semantics>
        <enumerator><name>Flood</name><value>1</value></enumerator>
        <enumerator><name>Fire</name><value>2</value></enumerator>
        <enumerator><name>Patch</name><value>3</value></enumerator>
        <enumerator><name>Weather</name><value>4</value></enumerator>
        <enumerator><name>Barrier</name><value>5</value></enumerator>
        <enumerator><name>Retreat</name><value>6</value></enumerator>
        <enumerator><name>Undo</name><value>7</value></enumerator>
        <enumerator><name>Reset</name><value>8</value></enumerator>
        <enumerator><name>Crater</name><value>9</value></enumerator>
        <enumerator><name>Berm</name><value>10</value></enumerator>
      </enumeratedData>
    </enumeratedDataTypes>
    <arrayDataTypes>
      <arrayData>
        <name>UnderfootLine</name><dataType>UnderfootPoint</dataType>
        <cardinality>Dynamic</cardinality><encoding>HLAvariableArray</encoding>
        <semantics>From 2 to 4096 points.</semantics>
      </arrayData>
    </arrayDataTypes>
    <fixedRecordDataTypes>
      <fixedRecordData>
        <name>UnderfootPoint</name><encoding>HLAfixedRecord</encoding>
        <semantics>East and north.</semantics>
        <field><name>X</name><dataType>UnderfootMetres</dataType></field>
        <field><name>Y</name><dataType>UnderfootMetres</dataType></field>
      </fixedRecordData>
      <fixedRecordData>
        <name>UnderfootBounds</name><encoding>HLAfixedRecord</encoding>
        <semantics>A rectangle.</semantics>
        <field><name>XMin</name><dataType>UnderfootMetres</dataType></field>
        <field><name>YMin</name><dataType>UnderfootMetres</dataType></field>
        <field><name>XMax</name><dataType>UnderfootMetres</dataType></field>
        <field><name>YMax</name><dataType>UnderfootMetres</dataType></field>
      </fixedRecordData>
      <fixedRecordData>
        <name>UnderfootHeights</name><encoding>HLAfixedRecord</encoding>
        <semantics>A range of absolute heights.</semantics>
        <field><name>Low</name><dataType>UnderfootMetres</dataType></field>
        <field><name>High</name><dataType>UnderfootMetres</dataType></field>
      </fixedRecordData>
    </fixedRecordDataTypes>
  </dataTypes>
</objectModel>
