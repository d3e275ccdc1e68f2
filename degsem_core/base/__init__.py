"""What every layer may use: errors, names, arrays, storage and manifests."""
