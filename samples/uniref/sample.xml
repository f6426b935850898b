<?xml version="1.0" encoding="UTF-8"?>
<!-- Every cluster in this file is made up. -->
<UniRef50 xmlns="http://uniprot.org/uniref" releaseDate="2024-05-29" version="2024_03">
  <entry id="UniRef50_X00001" updated="2024-05-29">
    <name>Cluster: Clockwork kinase</name>
    <property type="member count" value="2"/>
    <property type="common taxon" value="Eukaryota"/>
    <representativeMember>
      <dbReference type="UniProtKB ID" id="FAKE1_HUMAN">
        <property type="UniProtKB accession" value="X00001"/>
        <property type="NCBI taxonomy" value="9606"/>
      </dbReference>
      <sequence length="15" checksum="0000000000000000">MTICKTACKWINDER</sequence>
    </representativeMember>
    <member>
      <dbReference type="UniProtKB ID" id="X00002_9ZZZZ">
        <property type="UniProtKB accession" value="X00002"/>
        <property type="NCBI taxonomy" value="999999999"/>
      </dbReference>
    </member>
  </entry>
  <entry id="UniRef50_UPI0000000000" updated="2023-01-01">
    <name>Cluster: Uncharacterized protein</name>
    <property type="member count" value="1"/>
    <representativeMember>
      <dbReference type="UniParc ID" id="UPI0000000000"/>
      <sequence length="4" checksum="0000000000000000">MYTH</sequence>
    </representativeMember>
  </entry>
</UniRef50>
