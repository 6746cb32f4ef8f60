fn main() {
    println!("{:016x}", prediction_platforms::checksum());
}
