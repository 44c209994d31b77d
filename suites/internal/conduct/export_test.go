package conduct

var Definitions = definitions
