//! Reads an order of payments, hurries the large ones, adds one, and writes the order again.
//!
//! `cargo run -p payment < examples/payment/order.xml`

use std::{error::Error, io};

use transfer::{Account, Amount, Document, Money, Party, Priority, Transfer};

mod transfer {
    include!(concat!(env!("OUT_DIR"), "/transfer.rs"));
}

fn main() -> Result<(), Box<dyn Error>> {
    let Document::Order(mut order) = transfer::read(io::stdin())?;

    let large = Money::from(1000);
    for payment in &mut order.transfer {
        if payment.amount.value > large && payment.priority_or_default() == Priority::Norm {
            payment.priority = Some(Priority::High);
        }
    }
    let creditor = Party::new("Moss & Mortar", Account::Iban("XX00MOSS0000000002".into()));
    order.transfer.push(Transfer {
        remark: vec!["Postage".into()],
        ..Transfer::new(Amount::new("EUR", "0.20".parse()?), creditor)
    });
    order.control_sum = order.transfer.iter().map(|payment| &payment.amount.value).sum();

    Ok(transfer::write(&Document::Order(order), io::stdout())?)
}
