// Package users reads and manages a site's accounts and their application passwords.
//
// Callers who may not list users see only those who have published something, and only their
// public fields. Ask with rest.Edit for the login, email, roles and capabilities.
package users
