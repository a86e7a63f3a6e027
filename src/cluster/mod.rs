//! All that talks to an API server.
