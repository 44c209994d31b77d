package clientsteps

var Definitions = definitions
