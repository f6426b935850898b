# The tidy tables of samples/pubmed-update, without their nulls.
abstract_section:
  - {pmid: 900000002, pos: 1, text: "Owls tick."}
  - {pmid: 900000002, pos: 2, label: "METHODS", nlm_category: "METHODS"}
  - {pmid: 900000002, pos: 3, label: "FINDINGS", nlm_category: "RESULTS", text: "Wound owls slept less (p < 0.05)."}
affiliation:
  - {pmid: 900000002, author_pos: 1, pos: 1, affiliation: "Department of Clockwork, Texas A&M University."}
  - {pmid: 900000002, author_pos: 1, pos: 2, affiliation: "Example Institute.", ror: "https://ror.org/000000000"}
  - {pmid: 900000002, author_pos: 3, pos: 1, affiliation: "Example Institute."}
article:
  - {pmid: 900000002, version: 1, status: "MEDLINE", title: "Sleep in 10^3 clockwork owls (Strix horologia)",
     vernacular_title: "Le sommeil des chouettes mécaniques",
     abstract: "Owls tick.\nFINDINGS: Wound owls slept less (p < 0.05).", pub_year: 2021, pub_month: 12,
     pub_date_raw: "2021 Dec-2022 Jan", epub_date: "2021-11-05", entrez_date: "2021-11-06",
     date_completed: "2022-04-30", date_revised: "2025-01-15", journal_nlm_id: "000000001",
     journal_title: "Journal of Made-Up Results & Methods", journal_abbrev: "J Made-Up Results",
     journal_country: "Utopia", issn: "0000-0019", issn_linking: "0000-0000", volume: "2", issue: "6", pages: "21-29",
     languages: "eng;fre", doi: "10.5555/sample.2", pmcid: "PMC99000002", is_retracted: true,
     coi_statement: "The first author owns an owl.", source_file: "update.xml"}
  - {pmid: 900000009, version: 1, status: "Publisher", title: "Retraction: the owls were never asleep", pub_year: 2025,
     pub_date_raw: "2025 Winter", journal_abbrev: "J Made-Up Results", languages: "eng", is_retracted: false,
     source_file: "update.xml"}
article_id:
  - {pmid: 900000002, pos: 1, id_type: "pubmed", value: "900000002"}
  - {pmid: 900000002, pos: 2, id_type: "pmc", value: "PMC99000002.3"}
  - {pmid: 900000009, pos: 1, id_type: "pubmed", value: "900000009"}
author:
  - {pmid: 900000002, pos: 1, last_name: "Placeholder-A", fore_name: "Author", initials: "A", suffix: "Jr",
     orcid: "0000-0000-0000-001X", is_valid: true, equal_contrib: true}
  - {pmid: 900000002, pos: 2, last_name: "Plcaeholder-B", is_valid: false}
  - {pmid: 900000002, pos: 3, collective_name: "Owl & Moss Group", is_valid: true}
chemical:
  - {pmid: 900000002, pos: 1, ui: "X000007", name: "Clock Oil", registry_number: "0"}
databank:
  - {pmid: 900000002, pos: 1, name: "GENBANK", accession: "XX000001"}
  - {pmid: 900000002, pos: 2, name: "GENBANK", accession: "XX000002"}
funding:
  - {pmid: 900000002, pos: 1, grant_id: "R00 XX000000", acronym: "XX", agency: "Example Fund", country: "Utopia"}
history:
  - {pmid: 900000002, pos: 1, status: "received"}
  - {pmid: 900000002, pos: 2, status: "entrez", date: "2021-11-06"}
keyword:
  - {pmid: 900000002, pos: 1, keyword: "CO2", owner: "NOTNLM", is_major: true}
  - {pmid: 900000002, pos: 2, owner: "NOTNLM", is_major: false}
  - {pmid: 900000002, pos: 3, keyword: "winding", owner: "NLM", is_major: false}
mesh:
  - {pmid: 900000002, pos: 1, descriptor_ui: "X000003", descriptor_name: "Sleep", descriptor_major: true,
     is_major: true}
  - {pmid: 900000002, pos: 2, descriptor_ui: "X000004", descriptor_name: "Owls", qualifier_ui: "Y000001",
     qualifier_name: "physiology", descriptor_major: false, qualifier_major: true, is_major: true}
  - {pmid: 900000002, pos: 2, descriptor_ui: "X000004", descriptor_name: "Owls", qualifier_ui: "Y000002",
     qualifier_name: "anatomy & histology", descriptor_major: false, qualifier_major: false, is_major: false}
publication_type:
  - {pmid: 900000002, pos: 1, ui: "X000000", name: "Journal Article"}
  - {pmid: 900000009, pos: 1, ui: "X000008", name: "Retraction Notice"}
reference:
  - {pmid: 900000002, pos: 1, citation: "J Made-Up Results. 2021;1:11-19.", cited_pmid: 900000001,
     cited_doi: "10.5555/sample.1", cited_pmcid: "PMC99000001"}
  - {pmid: 900000002, pos: 2, citation: "Ca^2+ & \"owls\".", cited_pmid: 900000003}
  - {pmid: 900000002, pos: 3, citation: "A letter."}
  - {pmid: 900000002, pos: 4, citation: "A rumour."}
  - {pmid: 900000009, pos: 1, citation: "J Made-Up Results. 2021;2:21-29.", cited_pmid: 900000002}
related_article:
  - {pmid: 900000002, pos: 1, ref_type: "RetractionIn", ref_pmid: 900000009, ref_source: "J Made-Up Results. 2025;5:1"}
