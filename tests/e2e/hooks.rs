//! The pipeline as a library: file checks, and the step after loading.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use xsdgen_runtime::pipeline::{AfterLoad, Error, Event, Pipeline, Report, Settings, Status};
use xsdgen_runtime::{Schema, Selection, Tables};

use crate::support::{ROWS_XSD, Sandbox, document};

/// A pipeline on one thread for `in/1.xml` to `in/3.xml`, each with its number as its id.
fn pipeline(sandbox: &Sandbox, after_load: AfterLoad) -> Pipeline {
    (1..=3).for_each(|n| sandbox.write(format!("in/{n}.xml"), document([n])));
    let plan = Schema::parse("rows.xsd", ROWS_XSD).unwrap().plan(&Selection::tag("row", "t")).unwrap();
    let mut settings = Settings::new(sandbox.path("in"), sandbox.path("out"), "d");
    (settings.threads, settings.after_load) = (1.try_into().ok(), after_load);
    Pipeline::new(settings, Tables::new(&plan))
}

#[test]
fn a_check_that_fails_or_panics_rejects_that_file_alone() {
    let sandbox = Sandbox::new();
    let report = pipeline(&sandbox, AfterLoad::None)
        .check_files(|file| if file.name() == "1.xml" { Err("not this one".into()) } else { Ok(()) })
        .check_files_for("t", |file| if file.path().ends_with("in/3.xml") { panic!("oh no") } else { Ok(()) })
        .run()
        .unwrap();
    assert_eq!(report.status, Status::CompletedWithErrors);
    let errors = ["1.xml: not this one", "3.xml: a file check panicked: oh no"];
    assert_eq!(report.load_errors, errors.map(|error| format!("File pre-processing failed for {error}")));
    assert_eq!(sandbox.ids(), [2]);

    let written: Report = serde_json::from_value(sandbox.report()).unwrap();
    assert_eq!((written.status, written.files, written.load_errors), (report.status, report.files, report.load_errors));
}

#[test]
fn a_check_for_an_unknown_table_is_e5() {
    let sandbox = Sandbox::new();
    let error = pipeline(&sandbox, AfterLoad::None).check_files_for("u", |_| Ok(())).run().unwrap_err();
    assert!(error.is_refusal() && error.to_string().starts_with("E5"), "{error}");
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_cancelled_run_keeps_the_files_that_it_finished() {
    let sandbox = Sandbox::new();
    let flag = Arc::new(AtomicBool::new(false));
    let cancelling = pipeline(&sandbox, AfterLoad::None).cancel_on(flag.clone()).check_files(move |file| {
        flag.store(file.name() == "2.xml", Ordering::Relaxed);
        Ok(())
    });
    assert!(matches!(cancelling.run(), Err(Error::Interrupted)));
    assert_eq!(
        [&sandbox.report()["status"], &sandbox.report()["ingested_files"]],
        [&json!("error"), &json!(["1.xml"])]
    );
    sandbox.load("-i in").exits(0);
    assert_eq!(sandbox.ids(), [1, 2, 3]);
}

#[test]
fn a_file_that_changes_while_it_is_loaded_is_not_taken_away() {
    let sandbox = Sandbox::new();
    let path = sandbox.path("in/1.xml");
    let changing = pipeline(&sandbox, AfterLoad::Delete).observe(move |event| {
        if let Event::Records(_) = event {
            fs::write(&path, document([11])).unwrap();
        }
    });
    assert!(changing.run().unwrap().load_errors[0].contains("1.xml is rejected: it has changed"));
    assert_eq!(sandbox.names("in"), ["1.xml"]);
    sandbox.load("-i in --after-load delete").exits(0);
    assert_eq!(sandbox.ids(), [11, 2, 3]);
}

#[test]
fn a_failed_step_runs_again_though_its_inputs_are_gone() {
    let sandbox = Sandbox::new();
    let failing = pipeline(&sandbox, AfterLoad::Delete)
        .after_loading(|dataset| Err(format!("{} files", dataset.files()?.len()).into()));
    assert_eq!(failing.run().unwrap_err().to_string(), "3 files");
    assert_eq!(sandbox.names("in"), [""; 0]);
    assert_eq!(failing.run().unwrap_err().to_string(), "3 files");
}
