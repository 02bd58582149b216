//! probe
fn main(){ for a in std::env::args().skip(1){ let p=std::path::Path::new(&a); let b=std::fs::read(p).unwrap(); let t=std::time::Instant::now(); let m=ontopic_photo::Metadata::read(p,&b); println!("{} {:.1?} {:?} {:?} {:?} {:?}",p.file_name().unwrap().display(),t.elapsed(),m.places,m.people,m.camera,m.lens);} }
