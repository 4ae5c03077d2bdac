//! The one API that the worker and the command use.
