//! What a scene remembers of how the clips of another file were put on its model.

/// How the joints of one clip file were paired with the model's.
#[derive(Debug, Clone)]
pub struct Pairing {
    /// Which of the scene's sources it is.
    pub file: usize,
    pub joints: Vec<JointPair>,
    /// There is one for each of its clips, or none if the rigs are alike and the clips were copied exactly.
    pub errors: Vec<RetargetError>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JointPair {
    /// The name that VRM has for it, if it is a humanoid's joint.
    pub role: Option<String>,
    pub model: String,
    pub library: String,
}

/// How far a retargeted clip is from its source, at worst. Lengths are shares of the model's height.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RetargetError {
    /// The clip's index in its own file.
    pub animation: usize,
    /// Between a limb and the source's, before the feet are set down.
    pub limb_degrees: f64,
    /// Between a sole's height above the floor and the source's, once that is scaled by the legs.
    pub foot_height: f64,
    /// How much further than the source's a planted foot moves.
    pub foot_slide: f64,
}
