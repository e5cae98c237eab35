package faro

// NewJob lets tests run a builder as a cluster's task does.
var NewJob = newJob
