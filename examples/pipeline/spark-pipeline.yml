name: orders
storage: file:///tmp/orders-pipeline
libraries:
  - glob:
      include: views/**
