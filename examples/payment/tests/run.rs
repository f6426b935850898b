//! The example, run on its message.

use std::{fs::File, process::Command};

#[test]
fn it_changes_the_order_and_keeps_the_rest() {
    let output = Command::new(env!("CARGO_BIN_EXE_payment")).stdin(File::open("order.xml").unwrap()).output().unwrap();
    let added = r#"  <Transfer>
    <Amount currency="EUR">0.20</Amount>
    <Creditor>
      <Name>Moss &amp; Mortar</Name>
      <Account>
        <IBAN>XX00MOSS0000000002</IBAN>
      </Account>
    </Creditor>
    <Remark>Postage</Remark>
  </Transfer>
</Order>"#;
    let expected = include_str!("../order.xml")
        .replace("<ControlSum>1200.10", "<ControlSum>1200.30")
        .replace("<Transfer>", r#"<Transfer priority="HIGH">"#)
        .replace("</Order>", added);
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{}", String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success());
}
