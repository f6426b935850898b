//! Takes a loaded file away. Each action can be stopped at any point, and done again.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, ErrorKind, Read};
use std::path::{Path, PathBuf};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::inputs::Stamp;
use crate::store::{if_found, sync_folder};
use crate::{AfterLoad, Input, Settings, checksum, reader};

/// A file whose way is clear.
pub(crate) struct Departure<'a> {
    action: AfterLoad,
    input: &'a Input,
    /// The sidecars, then the file. While the file is there, the next run comes back for it.
    files: Vec<PathBuf>,
    /// Where the file would be in the target folder.
    destination: PathBuf,
}

impl<'a> Departure<'a> {
    /// Fails if the file has changed since it was read, or if something else is where it would go.
    pub(crate) fn new(input: &'a Input, settings: &Settings) -> io::Result<Self> {
        let departure = Self {
            action: settings.after_load,
            input,
            files: checksum::sidecars(&input.path).chain([input.path.clone()]).collect(),
            destination: settings.target_folder.clone().unwrap_or_default().join(&input.relative),
        };
        departure.check_unchanged()?;
        departure.files.iter().try_for_each(|file| departure.check_way(file))?;
        Ok(departure)
    }

    pub(crate) fn leave(self) -> io::Result<()> {
        if self.action == AfterLoad::Archive && !self.archive().exists() {
            create(&self.archive(), |file| self.pack(file))?;
        }
        self.check_unchanged()?;
        for file in &self.files {
            if self.action == AfterLoad::Move {
                carry(file, &self.moved(file))?;
            }
            if_found(fs::remove_file(file))?;
        }
        Ok(())
    }

    fn moved(&self, file: &Path) -> PathBuf {
        self.destination.with_file_name(file.file_name().unwrap_or_default())
    }

    fn archive(&self) -> PathBuf {
        self.destination.with_added_extension("zip")
    }

    fn check_unchanged(&self) -> io::Result<()> {
        match Stamp::from(&fs::metadata(&self.input.path)?) == self.input.stamp {
            true => Ok(()),
            false => Err(io::Error::other("it has changed since it was read")),
        }
    }

    /// A copy of the file is not in the way: it is what an interrupted run leaves.
    fn check_way(&self, file: &Path) -> io::Result<()> {
        let place = match self.action {
            AfterLoad::Move => self.moved(file),
            AfterLoad::Archive => self.archive(),
            AfterLoad::None | AfterLoad::Delete => return Ok(()),
        };
        if if_found(place.symlink_metadata())?.is_none() {
            return Ok(());
        }
        let holds_copy = || match self.action {
            AfterLoad::Archive => is_copy(file, ZipArchive::new(File::open(&place)?)?.by_name(&member_name(file))?),
            _ => Ok(place.canonicalize()? != file.canonicalize()? && is_copy(file, File::open(&place)?)?),
        };
        match holds_copy() {
            Ok(true) => Ok(()),
            _ => Err(io::Error::new(ErrorKind::AlreadyExists, format!("{} exists already", place.display()))),
        }
    }

    fn pack(&self, archive: &mut File) -> io::Result<()> {
        let mut zip = ZipWriter::new(BufWriter::new(archive));
        for file in self.files.iter().rev() {
            let is_packed = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
            let method = if is_packed { CompressionMethod::Stored } else { CompressionMethod::Deflated };
            let is_large = fs::metadata(file)?.len() >= 1 << 31;
            zip.start_file(
                member_name(file),
                SimpleFileOptions::default().compression_method(method).large_file(is_large),
            )?;
            io::copy(&mut BufReader::with_capacity(1 << 16, File::open(file)?), &mut zip)?;
        }
        zip.finish()?.into_inner()?;
        Ok(())
    }
}

fn member_name(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn is_copy(file: &Path, other: impl Read) -> io::Result<bool> {
    Ok(reader::digest(File::open(file)?)? == reader::digest(other)?)
}

/// Puts `file` durably at `to`: by renaming it if that can be, else as a copy.
fn carry(file: &Path, to: &Path) -> io::Result<()> {
    let folder = to.parent().unwrap_or(to);
    fs::create_dir_all(folder)?;
    if to.exists() {
        return Ok(());
    }
    // A relative link would point elsewhere from its new folder.
    if !file.is_symlink() {
        match fs::rename(file, to) {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {}
            result => return result.and_then(|()| sync_folder(folder)),
        }
    }
    create(to, |copy| io::copy(&mut File::open(file)?, copy).map(drop))
}

/// Makes a durable file that is never seen half written.
fn create(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let draft = folder.join(format!(".xsdgen-{}.draft", reader::digest(path.as_os_str().as_encoded_bytes())?));
    fs::create_dir_all(folder)?;
    let mut file = File::create(&draft)?;
    let created = write(&mut file).and_then(|()| file.sync_all()).and_then(|()| fs::rename(&draft, path));
    if_found(fs::remove_file(&draft))?;
    created.and_then(|()| sync_folder(folder))
}
