# roles/keelson/defaults/main.yml explains every variable.
keelson:
  hosts:
    a.example: {keelson_node_id: 1, keelson_voter: true, keelson_rack: zone-a}
    b.example: {keelson_node_id: 2, keelson_voter: true, keelson_rack: zone-b}
    c.example: {keelson_node_id: 3, keelson_voter: true, keelson_rack: zone-c}
  vars:
    keelson_package: ../dist/target/keelson_0.1.0_all.deb
    keelson_settings:
      log.retention.hours: 72
