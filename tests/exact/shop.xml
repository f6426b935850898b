<?xml version="1.0" encoding="UTF-8"?>
<shop xmlns="urn:shop" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:ns2="urn:cards" xmlns:p="urn:events" xmlns:x="urn:plugin" version="2">
  <owner>
    <since>2024-03-01T00:30:00.25-05:00</since>
    <phone xsi:nil="true"/>
    <name> Ada </name>
  </owner>
  <shelf label="top">
    <item code="007" sizes="38 XL">
      <price>12345678901234567890123456789012345678901.50</price>
      <stock/>
      <note>Keep <em>dry<em/></em> &amp; cool</note>
      <part xsi:nil="true" code="008"/>
    </item>
    <item xsi:type="Book" state="well used" tax="0.07">
      <free/>
      <words>-99999999999999999999</words>
    </item>
  </shelf>
  <opens>09:00:00Z</opens>
  <for>PT0H210M</for>
  <opens>14:00:00</opens>
  <card>ns2:Gold</card>
  <cash>true</cash>
  <x:hook on="p:save"> a <x:b on="p:load" xmlns:p="urn:other"/></x:hook>
</shop>
