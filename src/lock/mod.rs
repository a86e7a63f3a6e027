//! Locked resources, patch templates, subresources and the rights that they need.
