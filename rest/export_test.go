package rest

var CoreFields = coreFields
