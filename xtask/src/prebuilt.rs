//! Takes one program out of a conda-forge package, with no conda on the machine.

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use xshell::{Shell, cmd};

pub struct Package {
    /// As `std::env::consts` names the system and the architecture.
    pub platform: (&'static str, &'static str),
    pub url: &'static str,
    pub sha256: &'static str,
}

impl Package {
    /// Puts the package's `bin/PROGRAM` below `prefix`.
    pub fn install(&self, shell: &Shell, program: &str, prefix: &Path) -> Result<()> {
        let url = self.url;
        let fetch = cmd!(shell, "curl --fail --location --connect-timeout 10 --max-time 300 {url}");
        self.unpack(&fetch.output()?.stdout, &Path::new("bin").join(program), &shell.create_dir(prefix)?)
    }

    /// A package is a zip file that holds its files in `pkg-*.tar.zst`.
    fn unpack(&self, bytes: &[u8], wanted: &Path, prefix: &Path) -> Result<()> {
        let digest = format!("{:x}", Sha256::digest(bytes));
        ensure!(digest == self.sha256, "{} is not the pinned file: its SHA-256 is {digest}", self.url);
        let mut zip = zip::ZipArchive::new(Cursor::new(bytes))?;
        let name = zip.file_names().flatten().find(|name| name.starts_with("pkg-")).map(String::from);
        let files = zip.by_name(&name.context("the package holds no files")?)?;
        extract(ruzstd::decoding::StreamingDecoder::new(files)?, wanted, prefix)
    }
}

fn extract(tar: impl Read, wanted: &Path, prefix: &Path) -> Result<()> {
    for entry in tar::Archive::new(tar).entries()? {
        let mut entry = entry?;
        if entry.path()? == wanted {
            entry.unpack_in(prefix)?;
            return Ok(());
        }
    }
    bail!("the package has no {}", wanted.display())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn package_of(files: &[(&str, &str)]) -> Vec<u8> {
        let mut tar = tar::Builder::new(Vec::new());
        for (path, text) in files {
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            header.set_mode(0o755);
            tar.append_data(&mut header, path, text.as_bytes()).unwrap();
        }
        let level = ruzstd::encoding::CompressionLevel::Fastest;
        let packed = ruzstd::encoding::compress_to_vec(&tar.into_inner().unwrap()[..], level);
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file("pkg-tool.tar.zst", zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&packed).unwrap();
        zip.finish().unwrap().into_inner()
    }

    #[test]
    fn only_the_wanted_file_of_the_pinned_package_is_unpacked() {
        let shell = Shell::new().unwrap();
        let folder = shell.create_temp_dir().unwrap();
        let bytes = package_of(&[("bin/other", "no"), ("bin/tool", "yes")]);
        let sha256 = format!("{:x}", Sha256::digest(&bytes)).leak();
        let package = Package { platform: ("", ""), url: "tool.conda", sha256 };
        let (prefix, wanted) = (folder.path(), Path::new("bin/tool"));

        let error = package.unpack(&package_of(&[("bin/tool", "changed")]), wanted, prefix).unwrap_err();
        assert!(error.to_string().contains("not the pinned file"));
        assert!(!prefix.join(wanted).exists());

        package.unpack(&bytes, wanted, prefix).unwrap();
        assert_eq!(shell.read_file(prefix.join(wanted)).unwrap(), "yes");
        assert!(!prefix.join("bin/other").exists());
    }
}
