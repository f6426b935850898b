# The tidy tables of samples/uniprot, without their nulls.
accession:
  - {accession: "X00001", pos: 1, alias: "X00001"}
  - {accession: "X00001", pos: 2, alias: "X00009"}
  - {accession: "X00002", pos: 1, alias: "X00002"}
citation:
  - {accession: "X00001", ref_key: "1", type: "journal article",
     title: "The protein FAKE1 binds Ca(2+) in no known organism.", journal: "J. Made-Up Results", year: 2022,
     volume: "2", first_page: "31", last_page: "39", authors: "Example Working Group; Placeholder-A A.",
     pmid: 900000003, doi: "10.5555/sample.3", scope: "FUNCTION; COFACTOR"}
  - {accession: "X00002", ref_key: "1", type: "submission", year: 2019, authors: "Placeholder-B A.",
     scope: "NUCLEOTIDE SEQUENCE"}
comment:
  - {accession: "X00001", pos: 1, item_pos: 1, type: "function", text: "Keeps time (error < 1 s & no drift).",
     evidence_keys: "1; 2"}
  - {accession: "X00001", pos: 2, item_pos: 1, type: "catalytic activity",
     text: "a spring + ATP = a wound spring + ADP", ref_db: "Rhea", ref_id: "RHEA:999999", evidence_keys: "1"}
  - {accession: "X00001", pos: 3, item_pos: 1, type: "cofactor", text: "Ca(2+)", ref_db: "ChEBI",
     ref_id: "CHEBI:999992", evidence_keys: "2"}
  - {accession: "X00001", pos: 3, item_pos: 2, type: "cofactor", text: "Binds 1 ion."}
  - {accession: "X00001", pos: 4, item_pos: 1, type: "biophysicochemical properties", text: "3 uM for ATP",
     evidence_keys: "1"}
  - {accession: "X00001", pos: 4, item_pos: 2, type: "biophysicochemical properties", text: "Optimum pH is 7."}
  - {accession: "X00001", pos: 5, item_pos: 1, type: "interaction", text: "FAKE2", ref_db: "UniProtKB",
     ref_id: "X00002"}
  - {accession: "X00001", pos: 6, item_pos: 1, type: "subcellular location", molecule: "Isoform 2", text: "Nucleus"}
  - {accession: "X00001", pos: 6, item_pos: 2, type: "subcellular location", molecule: "Isoform 2", text: "Nucleolus",
     evidence_keys: "2"}
  - {accession: "X00001", pos: 7, item_pos: 1, type: "alternative products", text: "2", ref_db: "UniProtKB",
     ref_id: "X00001-2"}
  - {accession: "X00001", pos: 8, item_pos: 1, type: "disease", text: "Chronic lateness", ref_db: "MIM",
     ref_id: "999999", evidence_keys: "1"}
  - {accession: "X00001", pos: 9, item_pos: 1, type: "interaction", text: "X00001", ref_db: "UniProtKB",
     ref_id: "X00001"}
  - {accession: "X00001", pos: 10, item_pos: 1, type: "online information"}
evidence:
  - {accession: "X00001", evidence_key: "1", eco: "ECO:0000269", source_db: "PubMed", source_id: "900000003"}
  - {accession: "X00001", evidence_key: "2", eco: "ECO:0000305", ref_key: "1"}
feature:
  - {accession: "X00001", pos: 1, type: "chain", feature_id: "PRO_9999999999", description: "Clockwork kinase",
     begin_pos: 1, begin_status: "less than", end_status: "unknown"}
  - {accession: "X00001", pos: 2, type: "binding site", begin_pos: 7, end_pos: 7, begin_status: "certain",
     end_status: "certain", ligand_name: "ATP", ligand_id: "CHEBI:999993", evidence_keys: "1; 2"}
  - {accession: "X00001", pos: 3, type: "sequence variant", feature_id: "VAR_999999", description: "In LATE.",
     begin_pos: 5, end_pos: 5, begin_status: "certain", end_status: "certain", isoform: "X00001-2", original: "K",
     variation: "R; E"}
gene:
  - {accession: "X00001", gene_pos: 1, pos: 1, type: "primary", name: "FAKE1"}
  - {accession: "X00001", gene_pos: 1, pos: 2, type: "synonym", name: "CWK"}
  - {accession: "X00001", gene_pos: 2, pos: 1, type: "primary", name: "FAKE1B"}
  - {accession: "X00002", gene_pos: 1, pos: 1, type: "ORF", name: "MOSS_0001"}
  - {accession: "X00002", gene_pos: 2, pos: 1, type: "primary", name: "FAKE2"}
go:
  - {accession: "X00001", go_id: "GO:9999991", aspect: "F", term: "spring:ATP winding activity", eco: "ECO:0000314",
     assigned_by: "UniProtKB"}
keyword:
  - {accession: "X00001", keyword_id: "KW-9999", name: "Kinase"}
protein:
  - {accession: "X00001", entry_name: "FAKE1_HUMAN", reviewed: true, created: "2001-02-03", modified: "2024-05-29",
     version: 42, protein_name: "Clockwork kinase", gene_name: "FAKE1", taxon_id: 9606, organism: "Homo sapiens",
     lineage: "Eukaryota; Metazoa", existence: 1, length: 15, mass: 1702, sequence: "MTICKTACKWINDER"}
  - {accession: "X00002", entry_name: "X00002_9ZZZZ", reviewed: false, created: "2020-01-01", modified: "2020-01-01",
     version: 1, protein_name: "Uncharacterized protein", taxon_id: 999999999, organism: "Muscus fictus", existence: 4,
     length: 5, mass: 541, sequence: "MASSY", fragment: "single"}
protein_name:
  - {accession: "X00001", pos: 1, scope: "protein", category: "recommended", kind: "full", value: "Clockwork kinase"}
  - {accession: "X00001", pos: 2, scope: "protein", category: "recommended", kind: "short", value: "CWK"}
  - {accession: "X00001", pos: 3, scope: "protein", category: "recommended", kind: "ec", value: "2.7.11.999"}
  - {accession: "X00001", pos: 4, scope: "protein", category: "alternative", kind: "full", value: "Winding protein"}
  - {accession: "X00001", pos: 5, scope: "protein", category: "cd_antigen", kind: "full", value: "CD999"}
  - {accession: "X00001", pos: 6, scope: "component", category: "recommended", kind: "full",
     value: "Mainspring peptide"}
  - {accession: "X00002", pos: 1, scope: "protein", category: "submitted", kind: "full",
     value: "Uncharacterized protein"}
xref:
  - {accession: "X00001", pos: 1, db: "PDB", id: "0XXX"}
  - {accession: "X00001", pos: 2, db: "RefSeq", id: "NP_999999.1", isoform: "X00001-2"}
xref_property:
  - {accession: "X00001", xref_pos: 1, pos: 1, type: "method", value: "X-ray"}
  - {accession: "X00001", xref_pos: 1, pos: 2, type: "resolution", value: "1.90 A"}
