"""Decision trees and forests, and the engine that they share."""
