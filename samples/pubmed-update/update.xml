<?xml version="1.0" encoding="utf-8"?>
<!-- Every record in this file is made up. It follows ../pubmed: one article is revised, one is new, one is deleted. -->
<PubmedArticleSet>
  <PubmedArticle>
    <MedlineCitation Status="MEDLINE">
      <PMID Version="1">900000002</PMID>
      <DateCompleted><Year>2022</Year><Month>04</Month><Day>30</Day></DateCompleted>
      <DateRevised><Year>2025</Year><Month>01</Month><Day>15</Day></DateRevised>
      <Article PubModel="Print-Electronic">
        <Journal>
          <ISSN IssnType="Electronic">0000-0019</ISSN>
          <JournalIssue CitedMedium="Internet">
            <Volume>2</Volume>
            <Issue>6</Issue>
            <PubDate><MedlineDate>2021 Dec-2022 Jan</MedlineDate></PubDate>
          </JournalIssue>
          <Title>Journal of Made-Up Results &amp; Methods</Title>
          <ISOAbbreviation>J Made-Up Results</ISOAbbreviation>
        </Journal>
        <ArticleTitle>Sleep in 10<sup>3</sup> clockwork owls
          (<i>Strix horologia</i>)</ArticleTitle>
        <Pagination><StartPage>21</StartPage><EndPage>29</EndPage></Pagination>
        <ELocationID EIdType="doi" ValidYN="N">10.5555/mistyped</ELocationID>
        <ELocationID EIdType="doi">10.5555/Sample.2</ELocationID>
        <Abstract>
          <AbstractText>Owls tick.</AbstractText>
          <AbstractText Label="METHODS" NlmCategory="METHODS"/>
          <AbstractText Label="FINDINGS" NlmCategory="RESULTS">Wound owls slept less (p &lt; 0.05).</AbstractText>
        </Abstract>
        <AuthorList>
          <Author EqualContrib="Y">
            <LastName>Placeholder-A</LastName><ForeName>Author</ForeName><Initials>A</Initials><Suffix>Jr</Suffix>
            <Identifier Source="ORCID">https://orcid.org/0000-0000-0000-001x</Identifier>
            <AffiliationInfo><Affiliation>Department of Clockwork, Texas A&amp;M University.</Affiliation></AffiliationInfo>
            <AffiliationInfo>
              <Affiliation>Example Institute.</Affiliation>
              <Identifier Source="GRID">grid.0</Identifier>
              <Identifier Source="ROR">https://ror.org/000000000</Identifier>
            </AffiliationInfo>
          </Author>
          <Author ValidYN="N"><LastName>Plcaeholder-B</LastName></Author>
          <Author>
            <CollectiveName>Owl &amp; Moss Group</CollectiveName>
            <AffiliationInfo><Affiliation>Example Institute.</Affiliation></AffiliationInfo>
          </Author>
        </AuthorList>
        <Language>eng</Language>
        <Language>fre</Language>
        <DataBankList>
          <DataBank><DataBankName>Dryad</DataBankName></DataBank>
          <DataBank>
            <DataBankName>GENBANK</DataBankName>
            <AccessionNumberList>
              <AccessionNumber>XX000001</AccessionNumber>
              <AccessionNumber>XX000002</AccessionNumber>
            </AccessionNumberList>
          </DataBank>
        </DataBankList>
        <GrantList>
          <Grant><GrantID>R00 XX000000</GrantID><Acronym>XX</Acronym><Agency>Example Fund</Agency><Country>Utopia</Country></Grant>
        </GrantList>
        <PublicationTypeList><PublicationType UI="X000000">Journal Article</PublicationType></PublicationTypeList>
        <VernacularTitle>Le sommeil des chouettes m&#233;caniques</VernacularTitle>
        <ArticleDate DateType="Electronic"><Year>2021</Year><Month>11</Month><Day>05</Day></ArticleDate>
      </Article>
      <MedlineJournalInfo>
        <Country>Utopia</Country>
        <MedlineTA>J Made-Up Results</MedlineTA>
        <NlmUniqueID>000000001</NlmUniqueID>
        <ISSNLinking>0000-0000</ISSNLinking>
      </MedlineJournalInfo>
      <ChemicalList>
        <Chemical><RegistryNumber>0</RegistryNumber><NameOfSubstance UI="X000007">Clock Oil</NameOfSubstance></Chemical>
      </ChemicalList>
      <CommentsCorrectionsList>
        <CommentsCorrections RefType="RetractionIn">
          <RefSource>J Made-Up Results. 2025;5:1</RefSource><PMID Version="1">900000009</PMID>
        </CommentsCorrections>
      </CommentsCorrectionsList>
      <MeshHeadingList>
        <MeshHeading><DescriptorName UI="X000003" MajorTopicYN="Y">Sleep</DescriptorName></MeshHeading>
        <MeshHeading>
          <DescriptorName UI="X000004" MajorTopicYN="N">Owls</DescriptorName>
          <QualifierName UI="Y000001" MajorTopicYN="Y">physiology</QualifierName>
          <QualifierName UI="Y000002">anatomy &amp; histology</QualifierName>
        </MeshHeading>
      </MeshHeadingList>
      <KeywordList Owner="NOTNLM"><Keyword MajorTopicYN="Y">CO<sub>2</sub></Keyword><Keyword/></KeywordList>
      <KeywordList><Keyword>winding</Keyword></KeywordList>
      <CoiStatement>The first author owns an owl.</CoiStatement>
    </MedlineCitation>
    <PubmedData>
      <History>
        <PubMedPubDate PubStatus="received"><Year>2021</Year><Month>2</Month><Day>30</Day></PubMedPubDate>
        <PubMedPubDate PubStatus="entrez"><Year>2021</Year><Month>Nov</Month><Day>6</Day></PubMedPubDate>
      </History>
      <PublicationStatus>ppublish</PublicationStatus>
      <ArticleIdList><ArticleId>900000002</ArticleId><ArticleId IdType="pmc">PMC99000002.3</ArticleId></ArticleIdList>
      <ReferenceList>
        <Reference>
          <Citation>J Made-Up Results. 2021;1:11-19.</Citation>
          <ArticleIdList>
            <ArticleId IdType="doi">10.5555/SAMPLE.1</ArticleId>
            <ArticleId>900000001</ArticleId>
            <ArticleId IdType="pmcid">99000001</ArticleId>
          </ArticleIdList>
        </Reference>
        <ReferenceList>
          <Title>Excluded studies</Title>
          <ReferenceList>
            <Reference>
              <Citation>Ca<sup>2+</sup> &amp; "owls".</Citation>
              <ArticleIdList><ArticleId IdType="pubmed">900000003</ArticleId></ArticleIdList>
            </Reference>
            <ReferenceList><Reference><Citation>A letter.</Citation></Reference></ReferenceList>
          </ReferenceList>
        </ReferenceList>
      </ReferenceList>
      <ReferenceList>
        <Reference>
          <Citation>A rumour.</Citation>
          <ArticleIdList><ArticleId IdType="pubmed">NOT_FOUND</ArticleId></ArticleIdList>
        </Reference>
      </ReferenceList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation Status="Publisher">
      <PMID Version="1">900000009</PMID>
      <Article PubModel="Electronic">
        <Journal>
          <JournalIssue CitedMedium="Internet"><PubDate><Year>2025</Year><Season>Winter</Season></PubDate></JournalIssue>
        </Journal>
        <ArticleTitle>Retraction: the owls were never asleep</ArticleTitle>
        <ELocationID EIdType="pii">e1</ELocationID>
        <Language>eng</Language>
        <PublicationTypeList><PublicationType UI="X000008">Retraction Notice</PublicationType></PublicationTypeList>
      </Article>
      <MedlineJournalInfo><MedlineTA>J Made-Up Results</MedlineTA></MedlineJournalInfo>
    </MedlineCitation>
    <PubmedData>
      <PublicationStatus>aheadofprint</PublicationStatus>
      <ArticleIdList><ArticleId IdType="pubmed">900000009</ArticleId></ArticleIdList>
      <ReferenceList>
        <Reference>
          <Citation>J Made-Up Results. 2021;2:21-29.</Citation>
          <ArticleIdList><ArticleId IdType="pubmed">900000002</ArticleId></ArticleIdList>
        </Reference>
      </ReferenceList>
    </PubmedData>
  </PubmedArticle>
  <DeleteCitation><PMID Version="1">900000005</PMID></DeleteCitation>
</PubmedArticleSet>
