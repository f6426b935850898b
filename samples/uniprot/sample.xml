<?xml version="1.0" encoding="UTF-8"?>
<!-- Every entry in this file is made up. -->
<uniprot xmlns="http://uniprot.org/uniprot">
  <entry dataset="Swiss-Prot" created="2001-02-03" modified="2024-05-29" version="42">
    <accession>X00001</accession>
    <accession>X00009</accession>
    <name>FAKE1_HUMAN</name>
    <protein>
      <recommendedName>
        <fullName>Clockwork kinase</fullName>
        <shortName>CWK</shortName>
        <ecNumber evidence="1">2.7.11.999</ecNumber>
      </recommendedName>
      <alternativeName><fullName>Winding protein</fullName></alternativeName>
      <cdAntigenName>CD999</cdAntigenName>
      <component><recommendedName><fullName>Mainspring peptide</fullName></recommendedName></component>
    </protein>
    <gene><name type="primary">FAKE1</name><name type="synonym">CWK</name></gene>
    <gene><name type="primary">FAKE1B</name></gene>
    <organism>
      <name type="common">Human</name>
      <name type="scientific">Homo sapiens</name>
      <dbReference type="NCBI Taxonomy" id="9606"/>
      <lineage><taxon>Eukaryota</taxon><taxon>Metazoa</taxon></lineage>
    </organism>
    <reference key="1">
      <citation type="journal article" date="2022-03" name="J. Made-Up Results" volume="2" first="31" last="39">
        <title>The protein FAKE1 binds Ca(2+) in no known organism.</title>
        <authorList><consortium name="Example Working Group"/><person name="Placeholder-A A."/></authorList>
        <dbReference type="PubMed" id="900000003"/>
        <dbReference type="DOI" id="10.5555/sample.3"/>
      </citation>
      <scope>FUNCTION</scope>
      <scope>COFACTOR</scope>
    </reference>
    <comment type="function"><text evidence="1 2">Keeps time (error &lt; 1 s &amp; no drift).</text></comment>
    <comment type="catalytic activity">
      <reaction evidence="1">
        <text>a spring + ATP = a wound spring + ADP</text>
        <dbReference type="ChEBI" id="CHEBI:999991"/>
        <dbReference type="EC" id="2.7.11.999"/>
        <dbReference type="Rhea" id="RHEA:999999"/>
      </reaction>
    </comment>
    <comment type="cofactor">
      <cofactor evidence="2"><name>Ca(2+)</name><dbReference type="ChEBI" id="CHEBI:999992"/></cofactor>
      <text>Binds 1 ion.</text>
    </comment>
    <comment type="biophysicochemical properties">
      <kinetics><KM evidence="1">3 uM for ATP</KM></kinetics>
      <phDependence><text>Optimum pH is 7.</text></phDependence>
    </comment>
    <comment type="interaction">
      <interactant intactId="EBI-0000001"><id>X00001</id></interactant>
      <interactant intactId="EBI-0000002"><id>X00002</id><label>FAKE2</label></interactant>
      <organismsDiffer>true</organismsDiffer>
      <experiments>2</experiments>
    </comment>
    <comment type="subcellular location">
      <molecule id="X00001-2">Isoform 2</molecule>
      <subcellularLocation><location>Nucleus</location><location evidence="2">Nucleolus</location></subcellularLocation>
    </comment>
    <comment type="alternative products">
      <event type="alternative splicing"/>
      <isoform><id>X00001-2</id><name>2</name><sequence type="described" ref="VSP_999999"/></isoform>
    </comment>
    <comment type="disease" evidence="1">
      <disease id="DI-99999">
        <name>Chronic lateness</name>
        <acronym>LATE</acronym>
        <description>A made-up disorder.</description>
        <dbReference type="MIM" id="999999"/>
      </disease>
    </comment>
    <comment type="interaction">
      <interactant intactId="EBI-0000001"/>
      <interactant intactId="EBI-0000001"/>
      <organismsDiffer>false</organismsDiffer>
      <experiments>1</experiments>
    </comment>
    <comment type="online information" name="Example"><link uri="https://example.org/"/></comment>
    <dbReference type="PDB" id="0XXX">
      <property type="method" value="X-ray"/>
      <property type="resolution" value="1.90 A"/>
    </dbReference>
    <dbReference type="GO" id="GO:9999991">
      <property type="term" value="F:spring:ATP winding activity"/>
      <property type="evidence" value="ECO:0000314"/>
      <property type="project" value="UniProtKB"/>
    </dbReference>
    <dbReference type="RefSeq" id="NP_999999.1"><molecule id="X00001-2"/></dbReference>
    <proteinExistence type="evidence at protein level"/>
    <keyword id="KW-9999">Kinase</keyword>
    <feature type="chain" id="PRO_9999999999" description="Clockwork kinase">
      <location><begin position="1" status="less than"/><end status="unknown"/></location>
    </feature>
    <feature type="binding site" evidence="1 2">
      <location><position position="7"/></location>
      <ligand><name>ATP</name><dbReference type="ChEBI" id="CHEBI:999993"/></ligand>
    </feature>
    <feature type="sequence variant" id="VAR_999999" description="In LATE.">
      <original>K</original>
      <variation>R</variation>
      <variation>E</variation>
      <location sequence="X00001-2"><position position="5"/></location>
    </feature>
    <evidence type="ECO:0000269" key="1"><source><dbReference type="PubMed" id="900000003"/></source></evidence>
    <evidence type="ECO:0000305" key="2"><source ref="1"/></evidence>
    <sequence length="15" mass="1702" checksum="0000000000000000" modified="2001-02-03" version="1">
MTICKTACKW
INDER
</sequence>
  </entry>
  <entry dataset="TrEMBL" created="2020-01-01" modified="2020-01-01" version="1">
    <accession>X00002</accession>
    <name>X00002_9ZZZZ</name>
    <protein><submittedName><fullName>Uncharacterized protein</fullName></submittedName></protein>
    <gene><name type="ORF">MOSS_0001</name></gene>
    <gene><name type="primary">FAKE2</name></gene>
    <organism><name type="scientific">Muscus fictus</name><dbReference type="NCBI Taxonomy" id="999999999"/></organism>
    <reference key="1">
      <citation type="submission" date="2019-12" db="Example databases">
        <authorList><person name="Placeholder-B A."/></authorList>
      </citation>
      <scope>NUCLEOTIDE SEQUENCE</scope>
    </reference>
    <proteinExistence type="Predicted"/>
    <sequence length="5" mass="541" checksum="0000000000000000" modified="2020-01-01" version="1" fragment="single">MASSY</sequence>
  </entry>
</uniprot>
